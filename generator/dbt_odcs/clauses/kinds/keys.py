"""Presence, uniqueness and references."""

from dbt_odcs.model.kinds import ClauseKind, Grain, Sees, Tighter

REQUIRED = ClauseKind("required", "Never null", Grain.ROW, Tighter.PRESENT, sees=Sees.PRESENCE)
UNIQUE = ClauseKind("unique", "Unique", Grain.KEY, Tighter.PRESENT)
PRIMARY_KEY = ClauseKind("primaryKey", "One row for each {columns}", Grain.KEY, Tighter.UNORDERED)
RELATIONSHIP = ClauseKind("relationship", "Found in {reads}", Grain.ROW, Tighter.PRESENT)
