"""Quality rules: a number that is measured, and conditions on it."""

from functools import partial

from dbt_odcs.model.kinds import ClauseKind, Grain, Sees, Tighter

_metric = partial(ClauseKind, tighter=Tighter.CONDITIONS)

NULL_VALUES = _metric("nullValues", "Null values: {conditions}", Grain.AGGREGATE, sees=Sees.PRESENCE)
MISSING_VALUES = _metric("missingValues", "Missing values: {conditions}", Grain.AGGREGATE, zoned=True)
INVALID_VALUES = _metric("invalidValues", "Invalid values: {conditions}", Grain.AGGREGATE, zoned=True)
DUPLICATE_VALUES = _metric("duplicateValues", "Duplicate values: {conditions}", Grain.KEY)
ROW_COUNT = _metric("rowCount", "Row count: {conditions}", Grain.TABLE)
SQL = _metric("sql", "Query result: {conditions}", Grain.TABLE, sees=Sees.PRESENCE)
CUSTOM = ClauseKind("custom", "A dbt test passes", Grain.TABLE, Tighter.UNORDERED, sees=Sees.PRESENCE)
ROW_COUNT_CHANGE = ClauseKind("rowCountChange", "Row count changes by at most {value}%", Grain.TABLE, Tighter.LOWER)
