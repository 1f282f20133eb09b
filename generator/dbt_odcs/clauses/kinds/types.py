"""That a column exists, and what it holds."""

from dbt_odcs.model.kinds import ClauseKind, Grain, Sees, Tighter

COLUMN = ClauseKind("column", "Present, as {type}", Grain.TABLE, Tighter.UNORDERED, sees=Sees.PRESENCE)
# For a value whose storage, such as text or JSON, takes other types too.
TYPE = ClauseKind("type", "Holds {type}", Grain.ROW, Tighter.UNORDERED)
