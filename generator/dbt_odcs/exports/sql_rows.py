"""SQL for what one row must meet. A predicate is true or null for a good row, as a check constraint has it."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from dbt_odcs.clauses import kinds
from dbt_odcs.clauses.logical_types import implies
from dbt_odcs.dialects.dialect import Dialect, ExportSql
from dbt_odcs.exports.demands import BOUNDS, SIZES, Demand
from dbt_odcs.exports.ledger import Inexpressible
from dbt_odcs.exports.values import ISO_PATTERNS, bound, known, members, regex, require_kind, shape, zone
from dbt_odcs.model import Column, ColumnPath, DataType, Kind, Table
from dbt_odcs.model.checks import ITEMS, KEYS, REPEATED_STEPS
from dbt_odcs.model.types import NUMERIC
from dbt_odcs.odcs.types import parse_type

_CONTAINERS = (Kind.ARRAY, Kind.STRUCT, Kind.MAP)
_JSON_TYPES = {"integer": "number", **{name: name for name in ("number", "boolean", "object", "array")}}


@dataclass(frozen=True, slots=True)
class Place:
    """Where a value lies in a row."""

    column: Column
    sql: str
    is_json: bool
    in_json: bool = False
    parent: str | None = None
    sources: tuple[str, ...] = ()  # the `from` items that unnest its containers


def is_plain_text(column: Column) -> bool:
    """Whether string functions take it as it is."""
    is_special = column.type.padded or column.type.spelled in ("inet", "cidr", "macaddr", "xml", "tsvector")
    return column.type.kind is Kind.STRING and not is_special and column.options.data_type is None


class RowSql:
    def __init__(self, table: Table, dialect: Dialect, alias: str = "", *, subqueries: bool = True) -> None:
        self.table, self.dialect, self.subqueries = table, dialect, subqueries
        self.prefix = f"{alias}." if alias else ""

    def words(self) -> ExportSql:
        """Returns the warehouse's own SQL for exports. If it has none, it refuses the checks that need it."""
        if self.dialect.export_sql is None:
            raise Inexpressible("its SQL is written only for postgres and duckdb")
        return self.dialect.export_sql

    def is_quoted(self, column: Column) -> bool:
        forced = self.table.forces_quotes(column)
        return bool(forced) or self.dialect.needs_quotes(column.physical_name)

    def name(self, column: Column) -> str:
        return self.dialect.identifier(column.physical_name, self.is_quoted(column))

    def stored_name(self, column: Column) -> str:
        """The column's name as the catalog has it."""
        return column.physical_name if self.is_quoted(column) else self.dialect.fold(column.physical_name)

    def type(self, column: Column) -> str:
        own = column.options.data_type
        if own and not re.fullmatch(r'[\w .,:()\[\]<>"]+', own):
            raise Inexpressible("its `data_type` option is not a plain type")
        return str(own or self.dialect.spell(column.type))

    def literal(self, value: Any) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, Decimal):
            return f"{value:f}" if abs(value.adjusted()) < 100 else str(value)
        if isinstance(value, date | time):
            type_ = "timestamp with time zone" if isinstance(value, datetime) else type(value).__name__
            return f"cast('{value.isoformat()}' as {type_})"
        # In pieces, so that no tool's Jinja finds `${`, `{%` or `{#` in it.
        pieces = [self.dialect.literal(piece) for piece in re.split(r"(?<=\$)(?=\{)|(?<=\{)(?=[%#])", str(value))]
        return pieces[0] if len(pieces) == 1 else f"({' || '.join(pieces)})"

    def as_text(self, sql: str) -> str:
        return f"cast({sql} as {self.dialect.spell(DataType(Kind.STRING))})"

    def place(self, path: ColumnPath) -> Place:
        column = self.table.column(path)
        if column is None:
            raise Inexpressible(f"the object has no property `{path[-1]}`")
        is_json = self.dialect.stores_as_json(column.type)
        if len(path) == 1:
            return Place(column, self.prefix + self.name(column), is_json)
        outer, step = self.place(path[:-1]), path[-1]
        alias = f"inner_{len(path)}"
        place = Place(column, f"{alias}.item", is_json, sources=outer.sources)
        if outer.is_json:
            if step in REPEATED_STEPS:
                listing = f"jsonb_array_elements({self._json_of_type(outer, 'array')}) as {alias}(item)"
                if step != ITEMS:
                    listing = f"jsonb_each({self._json_of_type(outer, 'object')}) as {alias}(name, item)"
                place = replace(place, sources=(*outer.sources, listing))
                if step == KEYS:
                    return replace(place, sql=f"to_jsonb({alias}.name)", is_json=True, in_json=True)
            else:
                place = replace(place, sql=f"{self._json(outer)} -> {self.literal(step)}", parent=self._json(outer))
            return replace(place, sql=f"nullif({place.sql}, 'null')", is_json=True, in_json=True)
        if outer.column.type.kind is Kind.ARRAY and step == ITEMS and self.dialect.export_sql:
            return replace(place, sources=(*outer.sources, f"unnest({outer.sql}) as {alias}(item)"))
        if outer.column.type.kind is Kind.STRUCT:
            return replace(place, sql=f"({outer.sql}).{self.dialect.identifier(step)}", parent=outer.sql)
        raise Inexpressible(f"its SQL does not look inside a {outer.column.type.kind.value} on {self.dialect.name}")

    def single(self, path: ColumnPath) -> Place:
        """Returns the place of a value that a row has only once."""
        if (place := self.place(path)).sources:
            raise Inexpressible("its SQL does not count values inside an array or a map")
        return place

    def value(self, place: Place) -> str:
        """The value in its own type; a timestamp is an instant."""
        kind = place.column.type.kind
        if place.in_json and shape(place.column) not in (Kind.JSON, *_CONTAINERS):
            require_kind(place.column, Kind.STRING, Kind.UUID, Kind.BOOLEAN, *NUMERIC)
            if kind in (Kind.STRING, Kind.UUID):
                return f"({self._json_of_type(place, 'string')} #>> '{{}}')"
            json_type, type_ = ("boolean", "boolean") if kind is Kind.BOOLEAN else ("number", "numeric")
            return f"cast({self._json_of_type(place, json_type)} as {type_})"
        if kind is Kind.TIMESTAMP and not place.column.type.zoned:
            return self.in_zone(place.sql, place.column)
        return place.sql

    def in_zone(self, timestamp: str, column: Column) -> str:
        self.words()
        return f"({timestamp} at time zone {self.literal(str(zone(column)))})"

    def holds(self, path: ColumnPath, demand: Demand) -> str:
        place = self.place(path)
        predicate = self._predicate(place, demand)
        if not place.sources:
            return predicate
        return f"not exists {self._subquery('1', ', '.join(place.sources), f'not ({predicate})')}"

    def is_in_the_type(self, path: ColumnPath, demand: Demand) -> bool:
        """Outside JSON and text, a value gets its type from the warehouse."""
        holders = [*filter(None, (self.table.column(path[: depth + 1]) for depth in range(len(path))))]
        if demand.kind is not kinds.TYPE or any(self.dialect.stores_as_json(each.type) for each in holders):
            return False
        return implies(parse_type(holders[-1].options.data_type or "") or holders[-1].type, demand.value)

    def _has_json_type(self, place: Place, name: str) -> str:
        if not place.is_json:
            raise Inexpressible(f"its SQL does not read this column as {name}")
        test = f"jsonb_typeof({self._json(place)}) = '{_JSON_TYPES.get(name, 'string')}'"
        if name == "integer":
            test += f" and mod(cast({self._json_of_type(place, 'number')} as numeric), 1) = 0"
        if pattern := ISO_PATTERNS.get(name):
            test += f" and {self._json(place)} #>> '{{}}' ~ {self.literal(pattern)}"
        return test

    def _subquery(self, selected: str, source: str, where: str = "") -> str:
        if not self.subqueries:
            raise Inexpressible("a check constraint cannot look at each item")
        return f"(select {selected} from {source}{f' where {where}' if where else ''})"

    def _json(self, place: Place) -> str:
        if not self.words().reads_json:
            raise Inexpressible(f"its SQL does not look inside JSON on {self.dialect.name}")
        return place.sql if place.in_json else f"nullif(cast({place.sql} as jsonb), 'null')"

    def _json_of_type(self, place: Place, json_type: str) -> str:
        return f"case when jsonb_typeof({self._json(place)}) = '{json_type}' then {self._json(place)} end"

    def _predicate(self, place: Place, demand: Demand) -> str:
        kind, column, limit = demand.kind, place.column, known(demand.value)
        if kind is kinds.REQUIRED:
            return f"{place.parent} is null or " * bool(place.parent) + f"{place.sql} is not null"
        if kind is kinds.TYPE:
            return self._has_json_type(place, limit)
        if kind is kinds.ENUM:
            listed = ", ".join(self._typed(place, member) for member in members(column, limit))
            if not listed:
                return "true" if demand.negated else f"{place.sql} is null"
            return f"{self.value(place)} {'not in' if demand.negated else 'in'} ({listed})"
        if kind in BOUNDS:
            return self._bounded(place, kind.sign, bound(column, limit))
        if kind is kinds.MULTIPLE_OF:
            require_kind(column, *NUMERIC)
            value = self.value(place)
            value = self.words().exact.format(value) if column.type.kind is Kind.FLOAT else value
            return f"mod({value}, {self.literal(self._fitting(place, limit))}) = 0"
        if kind in (kinds.PATTERN, kinds.FORMAT):
            pattern = self.literal(regex(demand, self.dialect.regex))
            return self.words().matches.format(value=self._text(place), pattern=pattern)
        if kind is kinds.UNIQUE_ITEMS:
            return self._subquery("count(item) = count(distinct item)", f"{self._items(place)} as items(item)")
        if kind in SIZES:
            return f"{self._size(place, kind.measures)} {kind.sign} {self.literal(limit)}"
        raise Inexpressible

    def _typed(self, place: Place, value: Any) -> str:
        self._fitting(place, value)
        # A real that holds 0.1 equals only the real 0.1.
        is_real = place.column.type.kind is Kind.FLOAT and place.column.type.bits == 32 and not place.in_json
        return f"cast({self.literal(value)} as real)" if is_real and abs(value) < 10**38 else self.literal(value)

    def _fitting(self, place: Place, limit: Any) -> Any:
        """The warehouse brings a decimal and its limit to one type, and refuses a good row that overflows it."""
        type_ = place.column.type
        if isinstance(limit, Decimal) and type_.kind is Kind.DECIMAL and type_.precision:
            whole = max(type_.precision - (type_.scale or 0), limit.adjusted() + 1)
            if whole + max(type_.scale or 0, -int(limit.as_tuple().exponent)) > self.dialect.max_decimal_precision:
                raise Inexpressible(f"no decimal of {self.dialect.name} holds both the column and {limit}")
        return limit

    def _bounded(self, place: Place, sign: str, limit: Any) -> str:
        value, kind = self.value(place), place.column.type.kind
        test = f"{value} {sign} {self._typed(place, limit)}"
        may_be_nan = kind in self.words().holds_nan if self.dialect.export_sql else False
        return f"{test} and {value} <> 'NaN'" if may_be_nan and ">" in sign else test  # NaN sorts above every number

    def _text(self, place: Place) -> str:
        require_kind(place.column, Kind.STRING, Kind.UUID, Kind.INTEGER, Kind.DECIMAL, Kind.DATE)
        return self.value(place) if is_plain_text(place.column) else self.as_text(self.value(place))

    def _items(self, place: Place) -> str:
        if place.is_json:
            return f"jsonb_array_elements({self._json_of_type(place, 'array')})"
        require_kind(place.column, Kind.ARRAY)
        self.words()
        return f"unnest({place.sql})"

    def _size(self, place: Place, measured: str) -> str:
        if measured == "characters":
            return f"length({self._text(place)})"
        if measured == "properties":
            if not place.is_json:
                raise Inexpressible("its SQL counts properties only in JSON")
            keys = self._subquery("count(*)", f"jsonb_object_keys({self._json_of_type(place, 'object')})")
            return f"case when {self._json(place)} is not null then {keys} end"
        if place.is_json:
            return f"jsonb_array_length({self._json_of_type(place, 'array')})"
        require_kind(place.column, Kind.ARRAY)
        return self.words().size.format(place.sql)
