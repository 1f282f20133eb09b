"""What a kind of clause declares. The kinds themselves are in clauses/kinds."""

from dataclasses import KW_ONLY, dataclass
from enum import Enum

from dbt_odcs.model.types import Kind


class Grain(Enum):
    """Which rows a check needs in order to find a breach."""

    ROW = "one row, and any table that it refers to"
    KEY = "the rows that share a key"
    AGGREGATE = "any set of rows, counted"
    TABLE = "the whole table"


class Tighter(Enum):
    """Which change to a clause's limit lets less data pass."""

    HIGHER = "a higher limit"
    LOWER = "a lower limit"
    PRESENT = "it has no limit: having the clause"
    SUBSET = "fewer values"
    MULTIPLE = "a multiple of the limit"
    CONDITIONS = "operators that accept fewer results"
    UNORDERED = "none: another limit is another promise"


class Takes(Enum):
    """How a keyword of `logicalTypeOptions` is written. A property's keywords are read in this order."""

    BOUND = "a number, date or time"
    STEP = "a number above 0"
    SIZE = "a whole number"
    TEXT = "text"
    FLAG = "true or false"


class Sees(Enum):
    """How far a check looks into a value. Some warehouses cannot look inside containers."""

    PRESENCE = "whether it is null"
    VALUE = "the value"
    PARTS = "its items or properties"


@dataclass(frozen=True, slots=True, eq=False)
class ClauseKind:
    keyword: str  # in the contract, at the end of a clause's default id, and as `check` in the generated YAML
    wording: str  # the promise in a reader's words; clauses/wording.py fills in the braces
    grain: Grain
    tighter: Tighter
    _: KW_ONLY
    takes: Takes | None = None  # None for a kind that has a reader of its own
    types: frozenset[Kind] = frozenset(Kind)  # of the columns that it applies to
    sign: str = ""  # for a limit: how what it measures must compare with it
    measures: str = "value"  # or characters, items, properties
    sees: Sees = Sees.VALUE
    zoned: bool = False  # a time among its limits is in the column's `defaultTimezone`
    compares: bool = False  # it compares with the published table, so only a gate can check it

    def __repr__(self) -> str:
        return self.keyword
