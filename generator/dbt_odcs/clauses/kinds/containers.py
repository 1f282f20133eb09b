"""Arrays, vectors, objects and maps. A string can hold JSON, and is then read as JSON."""

from functools import partial

from dbt_odcs.model.kinds import ClauseKind, Grain, Sees, Takes, Tighter
from dbt_odcs.model.types import Kind

_parts = partial(ClauseKind, takes=Takes.SIZE, sees=Sees.PARTS)
_items = partial(_parts, types=frozenset({Kind.ARRAY, Kind.JSON, Kind.STRING}), measures="items")
_properties = partial(_parts, types=frozenset({Kind.STRUCT, Kind.MAP, Kind.JSON, Kind.STRING}), measures="properties")

MIN_ITEMS = _items("minItems", "At least {value} items", Grain.ROW, Tighter.HIGHER, sign=">=")
MAX_ITEMS = _items("maxItems", "At most {value} items", Grain.ROW, Tighter.LOWER, sign="<=")
UNIQUE_ITEMS = _items("uniqueItems", "Unique items", Grain.ROW, Tighter.PRESENT, takes=Takes.FLAG)
DIMENSIONS = _items("dimensions", "{value} dimensions", Grain.ROW, Tighter.UNORDERED, sign="=")
MIN_PROPERTIES = _properties("minProperties", "At least {value} properties", Grain.ROW, Tighter.HIGHER, sign=">=")
MAX_PROPERTIES = _properties("maxProperties", "At most {value} properties", Grain.ROW, Tighter.LOWER, sign="<=")
