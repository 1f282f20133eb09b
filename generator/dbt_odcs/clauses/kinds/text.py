"""What a single value looks like as text."""

from functools import partial

from dbt_odcs.model.kinds import ClauseKind, Grain, Takes, Tighter
from dbt_odcs.model.types import Kind

_text = partial(ClauseKind, types=frozenset(Kind) - {Kind.ARRAY, Kind.STRUCT, Kind.MAP})
_length = partial(_text, takes=Takes.SIZE, measures="characters")

MIN_LENGTH = _length("minLength", "Length at least {value}", Grain.ROW, Tighter.HIGHER, sign=">=")
MAX_LENGTH = _length("maxLength", "Length at most {value}", Grain.ROW, Tighter.LOWER, sign="<=")
PATTERN = _text("pattern", "Matches {value}", Grain.ROW, Tighter.UNORDERED, takes=Takes.TEXT)
FORMAT = _text("format", "Format {value}", Grain.ROW, Tighter.UNORDERED)
ENUM = _text("enum", "One of {value}", Grain.ROW, Tighter.SUBSET, zoned=True)
