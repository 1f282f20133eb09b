"""Column types, in no warehouse's spelling."""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import Enum


class Kind(str, Enum):
    STRING = "string"
    UUID = "uuid"
    BINARY = "binary"
    BOOLEAN = "boolean"
    INTEGER = "integer"
    DECIMAL = "decimal"
    FLOAT = "float"
    DATE = "date"
    TIME = "time"
    TIMESTAMP = "timestamp"
    INTERVAL = "interval"
    JSON = "json"
    ARRAY = "array"
    STRUCT = "struct"
    MAP = "map"


NUMERIC = frozenset({Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT})
TEMPORAL = frozenset({Kind.DATE, Kind.TIME, Kind.TIMESTAMP})
NESTED = frozenset({Kind.ARRAY, Kind.STRUCT, Kind.MAP, Kind.JSON})
# Types that only some warehouses have, and that we have no kind for. Elsewhere the logical type stands in.
WAREHOUSE_ONLY = re.compile(r"(geography|geometry)(\((\d+|any)\))?|hllsketch|range<(date|datetime|timestamp)>")


@dataclass(frozen=True, slots=True)
class DataType:
    """A column's type. Two spellings of one type are equal."""

    kind: Kind
    bits: int | None = None  # integers and floats
    unsigned: bool = False
    length: int | None = None  # strings, binaries and arrays of a fixed size
    padded: bool = False  # char(n)
    precision: int | None = None  # digits of a decimal, or of a second's fraction
    scale: int | None = None
    zoned: bool = False
    element: "DataType | None" = None  # an array's item or a map's value
    key: "DataType | None" = None
    fields: "tuple[tuple[str, DataType], ...]" = ()
    # The name that the author wrote, without arguments. A warehouse that has that very type keeps it.
    spelled: str = field(default="", compare=False)
    # That name with its arguments, also where the contract's `server` gives it a meaning of its own.
    written: str = field(default="", compare=False, repr=False)
    server: str | None = field(default=None, compare=False, repr=False)

    @property
    def whole_range(self) -> tuple[int, int] | None:
        """The lowest and highest value of a type that holds only whole numbers."""
        if self.kind is Kind.INTEGER:
            size = 2 ** (self.bits or 64)
            return (0, size - 1) if self.unsigned else (-size // 2, size // 2 - 1)
        if self.kind is Kind.DECIMAL and self.precision and not self.scale:
            highest = 10 ** min(self.precision, 1000) - 1
            return -highest, highest
        return None

    @property
    def range(self) -> tuple[Decimal, Decimal] | None:
        """The lowest and highest value of an integer, or of a decimal that has a size."""
        whole = replace(self, scale=0).whole_range
        return whole and (Decimal(f"{whole[0]}e-{self.scale or 0}"), Decimal(f"{whole[1]}e-{self.scale or 0}"))

    def __str__(self) -> str:
        if self.kind is Kind.ARRAY:
            return f"array<{self.element}>" if self.length is None else f"array<{self.element}, {self.length}>"
        if self.kind is Kind.MAP:
            return f"map<{self.key}, {self.element}>"
        if self.kind is Kind.STRUCT:
            return f"struct<{', '.join(f'{name} {type_}' for name, type_ in self.fields)}>"
        name = "char" if self.padded else f"{'u' if self.unsigned else ''}int" if self.kind is Kind.INTEGER else ""
        sizes = ",".join(str(size) for size in (self.length, self.precision, self.scale) if size is not None)
        zone = " with zone" if self.zoned else ""
        return f"{name or self.kind.value}{self.bits or ''}{f'({sizes})' if sizes else ''}{zone}"


_LOGICAL_BY_KIND = {
    **dict.fromkeys((Kind.STRING, Kind.UUID, Kind.BINARY, Kind.INTERVAL), "string"),
    **dict.fromkeys((Kind.DECIMAL, Kind.FLOAT), "number"),
    **dict.fromkeys((Kind.STRUCT, Kind.JSON), "object"),
}


def logical_type_of(type_: DataType) -> str:
    return _LOGICAL_BY_KIND.get(type_.kind, type_.kind.value)
