"""Every kind of clause, with one file for each family. A family's kinds are `kinds.NAME`, and are in `KINDS`."""

# ruff: noqa: F403, I001
from dbt_odcs.clauses.kinds.types import *
from dbt_odcs.clauses.kinds.keys import *
from dbt_odcs.clauses.kinds.bounds import *
from dbt_odcs.clauses.kinds.text import *
from dbt_odcs.clauses.kinds.containers import *
from dbt_odcs.clauses.kinds.metrics import *
from dbt_odcs.clauses.kinds.levels import *
from dbt_odcs.clauses.kinds.changes import *
from dbt_odcs.clauses.kinds.anomalies import *
from dbt_odcs.model.kinds import ClauseKind, Grain, Tighter

KINDS = {kind.keyword: kind for kind in list(globals().values()) if isinstance(kind, ClauseKind)}

# A keyword or an entry that no check stands for: prose, or what was not understood. Its clause says which.
OTHER = ClauseKind("other", "", Grain.TABLE, Tighter.UNORDERED)
