"""The monitors of the option `anomalies`. Each compares a period with the table's own earlier periods."""

from functools import partial

from dbt_odcs.model.kinds import ClauseKind, Grain, Sees, Tighter

_monitor = partial(ClauseKind, grain=Grain.TABLE, tighter=Tighter.PRESENT)

ROW_COUNT_ANOMALY = _monitor("rowCount.anomaly", "Each {period} has a usual number of rows", sees=Sees.PRESENCE)
NULLS_ANOMALY = _monitor("nulls.anomaly", "Each {period} has a usual share of nulls", sees=Sees.PRESENCE)
SIZE_ANOMALY = _monitor("size.anomaly", "Each {period} has values of a usual size")
MIX_ANOMALY = _monitor("mix.anomaly", "Each {period} has a usual mix of values")

ANOMALIES = (ROW_COUNT_ANOMALY, NULLS_ANOMALY, SIZE_ANOMALY, MIX_ANOMALY)
