"""Gives a property a new type, and updates its nested properties to match."""

from dataclasses import dataclass, field, replace

from dbt_odcs.adopt.column_types import RealType, real_type, same_type
from dbt_odcs.clauses.logical_types import implies
from dbt_odcs.dialects import DIALECTS, Dialect
from dbt_odcs.model import Column, DataType, Kind
from dbt_odcs.model.checks import ITEMS, KEYS, VALUES
from dbt_odcs.odcs.editing.parts import Part
from dbt_odcs.odcs.types import inner_types, parse_type


def set_type(part: Part, real: RealType, old: Column | None) -> None:
    _set_logical_type(part, real, old)
    # Read as a contract's type, DuckDB's `varchar[3]` would be a length.
    if real.is_ours or not (real.parsed and real.parsed.length):
        part.set("physicalType", real.physical)
    if not real.is_ours or (old and old.options.data_type):
        part.set_option("data_type", real.native)


def _set_logical_type(part: Part, real: RealType, old: Column | None) -> None:
    is_json = real.parsed is not None and real.parsed.kind is Kind.JSON  # `object` would refuse its arrays and scalars
    # A logicalType that the old type did not imply is a separate promise, such as a date stored as text.
    follows = old is None or (old.logical_type and implies(old.type, old.logical_type))
    if follows and not is_json:
        part.set("logicalType", real.logical)
    elif follows and old:
        part.remove("logicalType")


@dataclass
class Retyper:
    dialect: Dialect
    server: str | None
    gone: list[Column] = field(default_factory=list)  # the nested properties that it has removed

    def retype(self, part: Part, column: Column, real: RealType, inherits: bool = False) -> None:
        """`inherits` says that a physicalType around this property spells its type out."""
        is_bare = not inherits and self._can_stay_bare(part, column, real)
        if inherits and not column.physical_type:
            _set_logical_type(part, real, column)
        elif not is_bare:
            set_type(part, self._with_promised_sizes(real, column.type), column)
        elif not column.physical_type:
            part.set("physicalType", column.type.kind.value)  # no longer a guess
        # Text and JSON can hold any shape.
        if column.children and real.parsed and real.parsed.kind not in (Kind.STRING, Kind.JSON):
            self._retype_children(part, column, real.parsed, inherits=not is_bare)

    def _retype_children(self, part: Part, column: Column, new: DataType, inherits: bool) -> None:
        inner, listed = inner_types(new), {child.physical_name.lower() for child in column.children}
        if new.kind is Kind.STRUCT and listed >= inner_types(column.type).keys():
            for name, type_ in (pair for pair in new.fields if pair[0].lower() not in listed):
                set_type(part.add("properties", {"name": name}), self._real(type_), None)
        for child in column.children:
            own, found = _part_of(part, child), inner.get(child.physical_name.lower())
            if found is None:
                self.gone.append(child)
                _remove(part, child, own)
            # An array can list the fields of its items itself.
            elif not self._same(child.type, found) and own is None and child.path[-1] == ITEMS:
                self._retype_children(part, child, found, inherits)
            elif not self._same(child.type, found) and own:
                self.retype(own, child, self._real(found), inherits)

    def _can_stay_bare(self, part: Part, column: Column, real: RealType) -> bool:
        """Whether the property still needs no physicalType, because its nested properties give the type once new ones
        are appended.
        """
        written, new = parse_type(column.physical_type or "struct", self.server), real.parsed
        if not (written and new and real.is_ours and column.children) or column.options.data_type:
            return False
        names = [name.lower() for name, _ in new.fields]
        kept = [name.lower() for name, _ in column.type.fields if name.lower() in names]
        return (
            written.kind in (Kind.STRUCT, Kind.ARRAY, Kind.MAP)
            and not inner_types(written)
            and (new.kind, new.length) == (column.type.kind, column.type.length)
            and kept == names[: len(kept)]
            and len(column.children) == len(inner_types(column.type))
            and all(_part_of(part, child) for child in column.children)
        )

    def _with_promised_sizes(self, real: RealType, old: DataType) -> RealType:
        """Keeps the field sizes that the contract promises but the warehouse drops, such as a varchar(5) on DuckDB."""
        if not (real.parsed and real.is_ours) or (merged := self._merged(old, real.parsed)) == real.parsed:
            return real
        return real._replace(physical=DIALECTS["duckdb"].translate(merged))

    def _merged(self, old: DataType | None, new: DataType) -> DataType:
        if old is None or self._same(old, new):
            return old or new
        inner = inner_types(old)
        fields = tuple((name, self._merged(inner.get(name.lower()), each)) for name, each in new.fields)
        return replace(new, fields=fields, element=new.element and self._merged(old.element, new.element))

    def _same(self, first: DataType, second: DataType) -> bool:
        return same_type(self.dialect.spell(first), self.dialect.spell(second), self.dialect)

    def _real(self, type_: DataType) -> RealType:
        return real_type(self.dialect.spell(type_), self.dialect, self.server)


def _part_of(parent: Part, child: Column) -> Part | None:
    """Finds a nested property, or None if it is only implied, as by a name under `required`."""
    pairs = [each for map_ in parent.parts("map") for key in ("key", "value") for each in map_.parts(key)]
    candidates = (*parent.parts("properties"), *parent.parts("items"), *pairs)
    found = next((each for each in candidates if each.node.at == child.at), None)
    return None if child.path[-1] == ITEMS and "items" not in parent.node else found


def _remove(parent: Part, child: Column, own: Part | None) -> None:
    key = {ITEMS: "items" if own else "properties", KEYS: "map", VALUES: "map"}.get(child.path[-1])
    if key and key in parent.node:
        parent.remove(key)
    elif own and not key:
        parent.remove("properties", own if len(parent.parts("properties")) > 1 else None)
    for options in parent.parts("logicalTypeOptions"):
        required = options.node.get("required") or []
        if (left := [str(name) for name in required if name not in (child.name, child.physical_name)]) != required:
            options.set("required", left)
