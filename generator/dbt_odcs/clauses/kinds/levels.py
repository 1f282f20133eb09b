"""Service levels."""

from dbt_odcs.model.kinds import ClauseKind, Grain, Sees, Tighter

FRESHNESS = ClauseKind("freshness", "Newest row at most {duration} old", Grain.TABLE, Tighter.LOWER, zoned=True)
FREQUENCY = ClauseKind("frequency", "New rows every {duration}", Grain.TABLE, Tighter.LOWER, zoned=True)
RETENTION = ClauseKind("retention", "No row older than {duration}", Grain.TABLE, Tighter.HIGHER, zoned=True)
COMPLETENESS = ClauseKind(
    "completeness", "At least {min_percent}% complete", Grain.AGGREGATE, Tighter.HIGHER, sees=Sees.PRESENCE
)
ARRIVED = ClauseKind("arrived", "Has at least {min_percent}% of the keys of {reads}", Grain.TABLE, Tighter.HIGHER)
END_DATE = ClauseKind("endDate", "Not built past its end date", Grain.TABLE, Tighter.HIGHER)
