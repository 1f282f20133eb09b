"""What can differ between warehouses, and how a type, a name or a text is written in one."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from dbt_odcs.dialects.patterns import Flavour
from dbt_odcs.dialects.reserved import RESERVED
from dbt_odcs.model import DataType, Kind, Settings
from dbt_odcs.model.types import NESTED

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
USUAL_SCALARS = {
    "boolean": "boolean",
    "int32": "integer",
    "int64": "bigint",
    "uint64": "decimal(20,0)",
    "int128": "decimal(38,0)",
    "decimal": "decimal(38,18)",  # a bare decimal would round
    "decimal(p,s)": "decimal({precision},{scale})",
    "float32": "real",
    "float64": "double precision",
    "date": "date",
    "timestamp": "timestamp",
    "timestamp_tz": "timestamptz",
}


class ExportSql(NamedTuple):
    """What exported checks need beyond standard SQL."""

    matches: str
    size: str
    exact: str  # a float as a decimal
    number: str  # a type for any measured value
    type_of: str
    holds_nan: tuple[Kind, ...]
    reads_json: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Dialect:
    name: str  # dbt's adapter type
    sqlglot: str
    # Spellings by the keys that `_scalar_key` gives. A key with sizes may be left out, and so may unsigned
    # and narrow integers: the plain or the next wider type then stands in. Text stands in for a type that has no key.
    scalars: Mapping[str, str]
    # Names that stay as the author wrote them, where the neutral type would lose something.
    native_names: frozenset[str] = frozenset()
    # A pattern for names that mean something else here than `scalars` would make of them. A contract for another
    # kind of server does not mean them.
    own_types: str = ""
    keeps_selected_digits: bool = False  # whether dbt may build a decimal column with the digits that the SQL gives
    array: str | None = None  # None where the warehouse lacks the container; JSON then stands in
    fixed_array: str | None = None
    struct: str | None = None
    struct_field: str = "{name} {type}"
    map: str | None = None
    nests_arrays: bool = True  # whether an array can hold containers
    arrays_of_arrays: bool = True
    reads_nested_data: bool = True  # whether the macros can look inside its containers and JSON
    max_length: int = 2**31
    keeps_length: bool = True  # whether varchar(n) is another type than text
    max_decimal_precision: int = 38
    max_time_precision: int = 6
    max_name_bytes: int = 255
    fold: Callable[[str], str] = str  # what it makes of a name without quotes
    quote_character: str = '"'
    backslash_escapes: bool = False
    reserved: frozenset[str] = frozenset()  # beyond the common ones
    constraints: frozenset[str] = frozenset()  # of not_null and primary_key
    ignores_empty_constraints: bool = True  # else its adapter objects to one that is switched off for it
    key_constraints_by_default: bool = False
    # For `dbt source freshness`: a date as the timestamp at its end, and a local timestamp with its zone.
    end_of_day: str = "cast({0} as timestamp) + interval '1' day"
    in_zone: str = "timezone({1}, {0})"
    regex: Flavour
    export_sql: ExportSql | None = None  # without it, only standard SQL is exported

    def constraints_under(self, settings: Settings) -> frozenset[str]:
        """The kinds of constraint that a table gets with these settings."""
        keys = self.key_constraints_by_default if settings.key_constraints is None else settings.key_constraints
        return frozenset(kind for kind in self.constraints if settings.constraints and (keys or kind != "primary_key"))

    def needs_quotes(self, name: str) -> bool:
        return not _PLAIN_NAME.fullmatch(name) or name.lower() in RESERVED or name.lower() in self.reserved

    def identifier(self, name: str, force_quotes: bool = False) -> str:
        quote = self.quote_character
        return f"{quote}{name.replace(quote, quote * 2)}{quote}" if force_quotes or self.needs_quotes(name) else name

    def literal(self, text: str) -> str:
        if self.backslash_escapes:
            return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n").replace("\r", "\\r") + "'"
        return "'" + text.replace("'", "''") + "'"

    def spell(self, type_: DataType) -> str:
        return type_.written if self.owns(type_) else self._write(type_, self.spell)

    def translate(self, type_: DataType) -> str:
        """Translates a type by its meaning in standard SQL, ignoring the warehouse's own names."""
        return self._write(type_, self.translate)

    def owns(self, type_: DataType) -> bool:
        return bool(type_.written and type_.server in (None, self.name) and re.fullmatch(self.own_types, type_.written))

    def widens(self, type_: DataType) -> bool:
        """Whether the warehouse's column for this type can hold a number that the type itself cannot."""
        is_meant = type_.server == self.name and not type_.spelled
        key = self._scalar_key(type_)
        if type_.kind is Kind.INTEGER:
            return not is_meant and key != f"{'u' * type_.unsigned}int{type_.bits or 64}"
        is_exact = "{precision}" in self.scalars[key] or (type_.precision, type_.scale) in ((38, 9), (76, 38))
        return not is_exact or (self.keeps_selected_digits and (type_.precision or 0) < self.max_decimal_precision)

    def _write(self, type_: DataType, write: Callable[[DataType], str]) -> str:
        if self.stores_as_json(type_):
            return type_.spelled if type_.spelled in self.native_names else self.scalars["json"]
        if type_.kind is Kind.STRUCT and self.struct:
            fields = (
                self.struct_field.format(name=self.identifier(name), type=write(inner)) for name, inner in type_.fields
            )
            return self.struct.format(fields=", ".join(fields))
        if type_.element and type_.key and self.map:
            return self.map.format(key=write(type_.key), value=write(type_.element))
        if type_.element and self.array:
            template = self.fixed_array if type_.length and self.fixed_array else self.array
            return template.format(item=write(type_.element), length=type_.length)
        key = self._scalar_key(type_)
        if type_.spelled in self.native_names and "(" not in key:
            return type_.spelled
        return self.scalars[key].format(length=type_.length, precision=type_.precision, scale=type_.scale)

    def stores_as_json(self, type_: DataType) -> bool:
        if type_.kind is Kind.ARRAY:
            item = type_.element
            holds_containers = item is not None and item.kind in (Kind.ARRAY, Kind.STRUCT, Kind.MAP)
            if item is not None and item.kind is Kind.ARRAY and not self.arrays_of_arrays:
                return True
            return not self.array or (holds_containers and not self.nests_arrays and type_.spelled != "[]")
        lacking = (type_.kind is Kind.STRUCT and not self.struct) or (type_.kind is Kind.MAP and not self.map)
        return lacking or type_.kind is Kind.JSON

    def loses_digits(self, type_: DataType) -> bool:
        return type_.kind is Kind.DECIMAL and (type_.precision or 0) > self.max_decimal_precision

    def stores_as_text(self, type_: DataType) -> bool:
        return type_.kind not in (Kind.STRING, *NESTED) and self._scalar_key(type_) == "string"

    def _scalar_key(self, type_: DataType) -> str:
        name = type_.kind.value + ("_tz" if type_.zoned else "")
        keys = [name]
        if type_.kind is Kind.INTEGER:
            bits = type_.bits or 64
            wider = [f"int{size}" for size in (8, 16, 32, 64, 128, 256) if size >= bits + type_.unsigned]
            keys = [f"uint{bits}"] * type_.unsigned + wider + ["int128"]
        elif type_.kind is Kind.FLOAT or self.loses_digits(type_):
            keys = [f"float{type_.bits or 64}", "float64"]
        elif type_.kind is Kind.DECIMAL and type_.precision is not None:
            scale = type_.scale or 0
            keys = ["decimal(38,9)"] * (scale <= 9 and type_.precision - scale <= 29) + ["decimal(p,s)"]
        elif type_.length is not None and type_.length <= self.max_length:
            keys = ["char(n)"] * type_.padded + [f"{name}(n)", name]
        elif type_.precision is not None and type_.precision <= self.max_time_precision:
            keys = [f"{name}(p)", name]
        return next((key for key in keys if key in self.scalars), "string")
