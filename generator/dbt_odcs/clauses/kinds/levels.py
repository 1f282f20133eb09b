"""Service levels."""

from dbt_odcs.model.kinds import ClauseKind, Grain, Sees, Tighter

FRESHNESS = ClauseKind("freshness", "Newest row at most {duration} old", Grain.TABLE, Tighter.LOWER, zoned=True)
FREQUENCY = ClauseKind("frequency", "New rows every {duration}", Grain.TABLE, Tighter.LOWER, zoned=True)
RETENTION = ClauseKind("retention", "No row older than {duration}", Grain.TABLE, Tighter.HIGHER, zoned=True)
COMPLETENESS = ClauseKind(
    "completeness", "At least {min_percent}% complete", Grain.AGGREGATE, Tighter.HIGHER, sees=Sees.PRESENCE
)
ARRIVED = ClauseKind("arrived", "Has at least {min_percent}% of the keys of {reads}", Grain.TABLE, Tighter.HIGHER)
TIME_OF_AVAILABILITY = ClauseKind(
    "timeOfAvailability", "Has the day before by {deadline}", Grain.TABLE, Tighter.LOWER, zoned=True
)
THROUGHPUT = ClauseKind("throughput", "At least {value} rows each {period}", Grain.TABLE, Tighter.HIGHER, zoned=True)
ROW_LATENCY = ClauseKind(
    "rowLatency", "{min_percent}% of rows arrive within {duration}", Grain.AGGREGATE, Tighter.LOWER, zoned=True
)
ERROR_RATE = ClauseKind(
    "errorRate", "At most {value}% of rows fail a row check", Grain.AGGREGATE, Tighter.LOWER, sees=Sees.PRESENCE
)
END_DATE = ClauseKind("endDate", "Not built past its end date", Grain.TABLE, Tighter.HIGHER)
