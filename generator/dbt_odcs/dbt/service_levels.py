"""Turns service levels into checks and tests."""

from dbt_odcs.dbt.suite import Suite, column_argument
from dbt_odcs.dbt.text import call_of, without_empty
from dbt_odcs.model import ColumnPath, NodeRef, ServiceLevel, ServiceLevelKind, path_text


def add_service_levels(suite: Suite) -> None:
    for level in suite.node.contract.service_levels_of(suite.node.table):
        if level.informative:
            suite.documentation(level.at, suite.unique_id(level.id or level.name), level.informative)
        elif level.problem:
            suite.not_enforced(level.at, suite.unique_id(level.id or level.name), level.problem)
        elif level.options.compare_to is not None:
            _add_arrivals(suite, level)
        else:
            for path in level.columns:
                _add_for_column(suite, level, path)
            if level.kind is ServiceLevelKind.COMPLETENESS and level.warns:
                # A guess at the columns only warns, but an empty table still fails.
                entry = {"column": column_argument(level.columns[0]), "min_percent": 0}
                id_ = suite.unique_id("completeness")
                suite.enforced(level.at, id_, suite.add_to_scan("completeness", {**entry, "id": id_}))


def _add_for_column(suite: Suite, level: ServiceLevel, path: ColumnPath) -> None:
    kind = "freshness" if level.kind is ServiceLevelKind.LATENCY else level.kind.value
    default_id = f"{path_text(path)}.{kind}"
    own_id = level.id if len(level.columns) == 1 else level.id and f"{level.id}.{path_text(path)}"
    id_ = suite.unique_id(own_id or default_id)
    column = suite.node.table.column(path)
    common = {"column": column_argument(path)}
    label = {"id": None if id_ == default_id and kind != "frequency" else id_}
    zone = {"timezone": column.default_timezone if column else None}
    severity = {"severity": "warn" if level.warns else None}
    if level.kind is ServiceLevelKind.COMPLETENESS:
        entry = {**common, "min_percent": level.percent, **severity, **label}
        test = suite.add_to_scan("completeness", without_empty(entry))
    elif level.kind is ServiceLevelKind.RETENTION:
        entry = {"check": "retention", **common, "value": str(level.duration), **zone, **severity, **label}
        test = suite.add_to_scan("quality", without_empty(entry))
    else:
        soft = level.warn_after or (level.duration if level.warns else None)
        limits = {"warn_after": soft and str(soft), "error_after": None if level.warns else str(level.duration)}
        is_first = all(test.macro != "freshness" for test in suite.tests)
        purpose = "freshness" if is_first else id_
        test = suite.new_test("freshness", purpose, without_empty({**common, **limits, **zone, **label}))
    suite.enforced(level.at, id_, test)


def _add_arrivals(suite: Suite, level: ServiceLevel) -> None:
    option = level.options.compare_to
    assert option
    id_ = suite.unique_id(level.id or f"{','.join(map(path_text, level.columns))}.arrived")
    ref: NodeRef | str = option.node
    if option.node == NodeRef(option.node.name) and suite.context.why_missing(option.node):
        ref = suite.context.ref_by_name(option.node.name, suite.node.contract)
    if isinstance(ref, str) or (reason := suite.context.why_missing(ref)):
        suite.not_enforced(level.at, id_, ref if isinstance(ref, str) else reason or "")
    elif len(option.columns) not in (0, len(level.columns)):
        message = f"`compare_to` lists {len(option.columns)} column(s) for a key of {len(level.columns)}"
        suite.context.diagnostics.error(level.at, "invalid-value", message, "List as many, in the same order.")
    else:
        arguments = {
            "columns": [column_argument(path) for path in level.columns],
            "min_percent": level.percent,
            "compare_to": call_of(ref),
            "compare_to_columns": option.columns,
            "id": id_,
        }
        suite.enforced(level.at, id_, suite.new_test("completeness", id_, without_empty(arguments), [ref]))
