"""Reads properties, at every depth."""

from dataclasses import dataclass, field, replace
from functools import cache
from zoneinfo import available_timezones

from dbt_odcs.clauses import kinds
from dbt_odcs.diagnostics import suggest
from dbt_odcs.model import Attribute, Check, Column, ColumnPath, DataType, Kind, Options, Skipped, path_text
from dbt_odcs.model.checks import ITEMS, KEYS, REPEATED_STEPS, VALUES
from dbt_odcs.model.types import NESTED, NUMERIC, WAREHOUSE_ONLY, logical_type_of
from dbt_odcs.odcs.change_promises import change_checks, check_named_values, check_numbers
from dbt_odcs.odcs.column_checks import read_checks
from dbt_odcs.odcs.document import Map, Seq, to_data
from dbt_odcs.odcs.elements import read_attributes, read_common
from dbt_odcs.odcs.fields import Fields, parse_number
from dbt_odcs.odcs.quality import read_rules
from dbt_odcs.odcs.severity import check_severity_keywords
from dbt_odcs.odcs.type_names import JSON, STRING, decimal
from dbt_odcs.odcs.types import LOGICAL_TYPES, complete, from_logical, inner_types, parse_type

_Types = dict[str, DataType]
_SHAPES = {"items": "array", "map": "map", "properties": "object"}


@dataclass(slots=True)
class ColumnReader:
    """Reads the properties of one object, and gathers what they say about the object as a whole."""

    server: str | None
    key_parts: list[tuple[float, str]] = field(default_factory=list)
    relationships: list[tuple[ColumnPath, Fields]] = field(default_factory=list)
    measures: list[Fields] = field(default_factory=list)

    def read_all(self, owner: Fields, path: ColumnPath = (), declared: _Types | None = None) -> tuple[Column, ...]:
        columns: dict[str, Column] = {}
        for fields in owner.mappings("properties"):
            name = fields.text("physicalName") or fields.text("name")
            if name is None:
                fields.require("name")
            elif not path and fields.lenient().keyword("semanticType") == "measure":
                self.measures.append(fields)
            elif path and name in REPEATED_STEPS:
                fields.wrong("name", "a field's name", "Describe an array's items under `items`.")
            # Names inside JSON keep their case; no warehouse lets two columns differ by case alone unquoted.
            elif first := columns.get(name if path else name.lower()):
                message = f"The property `{name}` is already defined on line {first.at.line}"
                fields.diagnostics.error(fields.at, "repeated-name", message, "Remove or rename one of the two.")
            else:
                columns[name if path else name.lower()] = self._read(fields, (*path, name), declared or {})
        return tuple(columns.values())

    def _read(self, fields: Fields, path: ColumnPath, by_parent: _Types) -> Column:
        common = read_common(fields, "property")
        options = fields.mapping("logicalTypeOptions") or Fields(Map(fields.at), fields.diagnostics)
        attributes, unknown = read_attributes(options, "logicalTypeOptions")
        for key in ("timezone", "elementType", "normalized"):
            if key in options.node:
                attributes[key] = Attribute(to_data(options.node[key]), options.where(key))
        logical_type = _logical_type(fields)
        declared, guessed = self._declared_type(fields, options, logical_type, by_parent.get(path[-1].lower()), path)
        misfits: list[Skipped] = []
        children = self._children(fields, options, path, declared, misfits, common["options"])
        type_ = _as_written(complete(declared, children), fields, options)
        if declared.kind in NESTED and not (declared.element or declared.fields) and declared.kind is not Kind.JSON:
            guessed = guessed or not children or any(child.guessed for child in children)
        checks, skipped, described = read_checks(fields, options, type_, logical_type)
        checks += change_checks(common["options"], common["locations"])
        rules = read_rules(fields, path, ())
        if common["options"].transitions:
            check_named_values(common["options"].transitions, checks, rules, fields.diagnostics)
            if type_.kind in NUMERIC:
                check_numbers(common["options"].transitions, fields.diagnostics)
        common["attributes"] |= attributes | described
        common["locations"] = options.node.key_at | common["locations"]
        in_primary_key = bool(fields.flag("primaryKey"))
        if in_primary_key and len(path) > 1:
            skipped.append(Skipped("primaryKey", fields.where("primaryKey"), "a key is made of top-level columns"))
        elif in_primary_key:
            position = parse_number(fields.text("primaryKeyPosition") or "")
            self.key_parts.append((float("inf") if position is None or position < 0 else float(position), path[0]))
        common["skipped"] += (*unknown, *skipped, *misfits)
        self.relationships += [(path, entry) for entry in fields.mappings("relationships")]
        return Column(
            **common,
            id=fields.text("id"),
            name=fields.text("name") or path[-1],
            description=fields.lenient().text("description") or "",
            path=path,
            type=type_,
            guessed=guessed and not common["options"].data_type,
            logical_type=logical_type,
            physical_type=fields.text("physicalType"),
            checks=_with_severity(checks, common["options"], fields, options),
            rules=rules,
            in_primary_key=in_primary_key and len(path) == 1,
            classification=fields.lenient().text("classification"),
            critical=bool(fields.flag("criticalDataElement")),
            deprecated=bool(fields.flag("deprecated")),
            default_timezone=_zone(options),
            examples=tuple(str(value) for value, _ in fields.items("examples") if isinstance(value, str)),
            children=children,
        )

    def _declared_type(
        self, fields: Fields, options: Fields, logical: str | None, inherited: DataType | None, path: ColumnPath
    ) -> tuple[DataType, bool]:
        """The type, and whether it is a guess."""
        written = fields.text("physicalType")
        type_ = parse_type(written, self.server) if written else None
        if inherited and not (type_ and inherited.kind in NESTED and complete(inherited, ()) == JSON):
            return inherited, False
        if type_ and type_.kind is Kind.DECIMAL and type_.precision is None:
            return decimal(38, 0) if logical == "integer" else type_, True
        if type_:
            return type_, False
        shape = logical or next((shape for key, shape in _SHAPES.items() if fields.node.get(key)), None)
        if (
            written
            and not WAREHOUSE_ONLY.fullmatch(written.lower())
            and "data_type" not in str(fields.node.get("customProperties", ""))
        ):
            message = (
                f"The physicalType `{written}` of `{path_text(path)}` is unknown; reading it as {shape or 'string'}"
            )
            hint = "Use a SQL type, or give the warehouse's own in the `dbt` option `data_type`."
            fields.diagnostics.warn(fields.where("physicalType"), "unknown-type", message, hint)
        if shape is None:
            return STRING, True
        # A name such as `uuid` or `bigint` under logicalType says more than the logical type that it stands for.
        spelled = fields.keyword("logicalType") or shape
        if spelled not in LOGICAL_TYPES and (exact := parse_type(spelled, self.server)):
            return exact, True
        zoned = bool(options.flag("timezone"))
        return from_logical(shape, options.keyword("format"), zoned, options.keyword("elementType")), True

    def _children(
        self,
        fields: Fields,
        options: Fields,
        path: ColumnPath,
        type_: DataType,
        skipped: list[Skipped],
        chosen: Options,
    ) -> tuple[Column, ...]:
        def fits(owner: Fields, key: str, kinds: tuple[Kind, ...]) -> bool:
            # Text can hold JSON of any shape.
            if owner.node.get(key) and type_.kind not in (*kinds, Kind.JSON, Kind.STRING):
                skipped.append(Skipped(key, owner.where(key), f"a column of type {type_.kind.value} has no such parts"))
                return False
            return owner.node.get(key) is not None

        inner = inner_types(type_)
        if type_.kind is Kind.ARRAY and fields.node.get("items") is None and fields.node.get("properties"):
            return (self._read(_as_items(fields, options), (*path, ITEMS), inner),)
        parts = {ITEMS: fields.mapping("items")} if fits(fields, "items", (Kind.ARRAY,)) else {}
        if fits(fields, "map", (Kind.MAP,)) and (map_ := fields.mapping("map")):
            skipped += read_attributes(map_, "map")[1]
            parts |= {KEYS: map_.mapping("key"), VALUES: map_.mapping("value")}
        children = [self._read(part, (*path, step), inner) for step, part in parts.items() if part]
        if fits(fields, "properties", (Kind.STRUCT, Kind.MAP)):
            children += self.read_all(fields, path, inner)
        if not isinstance(options.node.get("required"), Seq | None):
            options.wrong("required", "a list of field names", "For the column itself, move it up beside `name`.")
        elif fits(options, "required", (Kind.STRUCT, Kind.MAP)):
            _require(children, path, options, inner, chosen.warns_of("required"))
        for child in children:
            if type_.fields and child.physical_name.lower() not in inner:
                skipped.append(Skipped(child.name, child.at, "the physicalType around it has no such field"))
        return tuple(child for child in children if not type_.fields or child.physical_name.lower() in inner)


def _with_severity(checks: list[Check], chosen: Options, fields: Fields, options: Fields) -> tuple[Check, ...]:
    """The length of a varchar(n) belongs to the type, which cannot warn."""
    if chosen.severity is None:
        return tuple(checks)
    keywords = [check.implied_by or check.kind.keyword for check in checks]
    present = [key for key in (*fields.node, *options.node) if key in (*kinds.KINDS, "logicalType", "relationships")]
    check_severity_keywords(chosen.severity, {*keywords, *present} - {"physicalType"}, fields)
    return tuple(
        replace(check, warns=keyword != "physicalType" and chosen.warns_of(keyword))
        for check, keyword in zip(checks, keywords, strict=True)
    )


def _as_written(type_: DataType, fields: Fields, options: Fields) -> DataType:
    """Keeps the type's name as written, so that a warehouse gets its own name unchanged.

    A contract can still say that its `timestamp` has no zone.
    """
    written = (fields.text("physicalType") or "").lower()
    if WAREHOUSE_ONLY.fullmatch(written):
        return replace(type_, written=written)
    is_local = options.node.get("defaultTimezone") or options.flag("timezone") is False
    return replace(type_, written="") if is_local and type_.kind is Kind.TIMESTAMP and not type_.zoned else type_


def _as_items(array: Fields, options: Fields) -> Fields:
    """Many importers put the fields of an array's items on the array itself."""
    items = Map(array.where("properties"))
    items.put("properties", array.node["properties"], items.at)
    if "required" in options.node:
        items.put("logicalTypeOptions", Map(options.at), options.at)
        items["logicalTypeOptions"].put("required", options.node["required"], options.where("required"))
    return Fields(items, array.diagnostics)


def _require(children: list[Column], path: ColumnPath, options: Fields, by_parent: _Types, warns: bool) -> None:
    required = Check(kinds.REQUIRED, True, options.where("required"), warns=warns)
    fields = [(index, child) for index, child in enumerate(children) if child.physical_name not in REPEATED_STEPS]
    indexes = {name: index for index, child in fields for name in (child.name, child.physical_name)}
    for name in dict.fromkeys(options.names("required")):
        if name not in indexes:
            type_ = complete(by_parent.get(name.lower(), JSON), ())
            children.append(
                Column(at=required.at, name=name, path=(*path, name), type=type_, checks=(required,), guessed=True)
            )
        elif not (child := children[indexes[name]]).required:
            children[indexes[name]] = replace(child, checks=(required, *child.checks))


def _logical_type(fields: Fields) -> str | None:
    name = fields.keyword("logicalType")
    if name is None or name in LOGICAL_TYPES:
        return name
    if type_ := parse_type(name):
        return logical_type_of(type_)
    if parse_type(fields.text("physicalType") or ""):
        message = f"The logicalType `{name}` is unknown; going by the physicalType"
        fields.diagnostics.warn(fields.where("logicalType"), "unknown-type", message, suggest(name, LOGICAL_TYPES))
    else:
        fields.wrong("logicalType", f"one of {', '.join(LOGICAL_TYPES)}", suggest(name, LOGICAL_TYPES))
    return None


def _zone(options: Fields) -> str | None:
    name = options.text("defaultTimezone")
    if name is None or "${" in name:
        return name
    if name.upper() in ("UTC", "Z", "ETC/UTC"):
        return "UTC"
    if name.lower() not in _zones():
        options.wrong("defaultTimezone", "a zone's name, such as `Europe/Berlin`")
    return _zones().get(name.lower())


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() if name != "localtime"}
