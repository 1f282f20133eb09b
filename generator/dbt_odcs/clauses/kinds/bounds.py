"""Limits on numbers, dates and times."""

from functools import partial

from dbt_odcs.model.kinds import ClauseKind, Grain, Takes, Tighter
from dbt_odcs.model.types import NUMERIC, TEMPORAL, Kind

NUMBER_TYPES = NUMERIC | {Kind.JSON, Kind.STRING}
_bound = partial(ClauseKind, takes=Takes.BOUND, types=NUMBER_TYPES | TEMPORAL, zoned=True)

MINIMUM = _bound("minimum", "At least {value}", Grain.ROW, Tighter.HIGHER, sign=">=")
EXCLUSIVE_MINIMUM = _bound("exclusiveMinimum", "More than {value}", Grain.ROW, Tighter.HIGHER, sign=">")
MAXIMUM = _bound("maximum", "At most {value}", Grain.ROW, Tighter.LOWER, sign="<=")
EXCLUSIVE_MAXIMUM = _bound("exclusiveMaximum", "Less than {value}", Grain.ROW, Tighter.LOWER, sign="<")
MULTIPLE_OF = ClauseKind(
    "multipleOf", "A multiple of {value}", Grain.ROW, Tighter.MULTIPLE, takes=Takes.STEP, types=NUMBER_TYPES
)
