"""Reads the option `anomalies`, and finds its columns in an object."""

from collections.abc import Sequence

from dbt_odcs.diagnostics import suggest
from dbt_odcs.model import Column, Kind
from dbt_odcs.model.options import Anomalies
from dbt_odcs.odcs.fields import Fields
from dbt_odcs.odcs.references import find_column


def read_anomalies(fields: Fields, key: str) -> Anomalies | None:
    option = fields.mapping(key)
    if option is None:
        return None
    option.reject_unknown(Anomalies._fields, "anomalies option")
    if not option.require("time"):
        return None
    return Anomalies(
        option.text("time") or "",
        option.choice("period", ("hour", "day", "week")) or "day",
        option.names("columns") if "columns" in option.node else None,
        option.choice("severity", ("warn", "error")) or "warn",
    )


def place_anomalies(option: Anomalies, columns: Sequence[Column], table: str, fields: Fields) -> Anomalies:
    """Returns the option with its column names replaced by the names in the warehouse."""

    def refuse(problem: str, hint: str) -> None:
        fields.diagnostics.error(fields.where("customProperties"), "invalid-value", problem, hint)

    def find(name: str) -> Column | None:
        column = find_column(columns, name)
        if column is None or column.path[1:]:
            hint = suggest(name, (each.name for each in columns))
            refuse(f"The `anomalies` option names `{name}`, which is not a top-level property of `{table}`", hint)
            return None
        return column

    time = find(option.time)
    if time and {time.type.kind, time.logical_type}.isdisjoint((Kind.DATE, Kind.TIMESTAMP)):
        refuse(f"The `time` of `anomalies` is `{time.name}`, which is no date or timestamp", "Name one that is.")
    elif time and option.period == "hour" and Kind.DATE in (time.type.kind, time.logical_type):
        refuse(f"The `time` of `anomalies` is the date `{time.name}`, which has no hours", "Use `period: day`.")
    named = option.columns and tuple(column.path[0] for column in map(find, option.columns) if column)
    return option._replace(time=time.path[0] if time else option.time, columns=named)
