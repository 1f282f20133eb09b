"""Promises about change. The gate compares a build's rows with the published ones, by primary key."""

from functools import partial

from dbt_odcs.model.kinds import ClauseKind, Grain, Sees, Tighter

_change = partial(ClauseKind, grain=Grain.KEY, compares=True)

TRANSITIONS = _change("transitions", "Moves only from {value}", tighter=Tighter.SUBSET)
IMMUTABLE = _change("immutable", "Never changes once it is published", tighter=Tighter.PRESENT)
DELETES = _change("deletes", "No published row is deleted", tighter=Tighter.PRESENT, sees=Sees.PRESENCE)
