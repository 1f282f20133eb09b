"""The YAML entries of sources."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from dbt_odcs.dbt import descriptions
from dbt_odcs.dbt.context import Context
from dbt_odcs.dbt.data_tests import data_tests
from dbt_odcs.dbt.sql_files import is_quoted
from dbt_odcs.dbt.suite import Suite
from dbt_odcs.dbt.text import OneLine, by_adapter, jinja_string, prose, without_empty
from dbt_odcs.model import Duration, Kind, Server, ServiceLevelKind


def source_entries(suites: Sequence[Suite], context: Context) -> list[dict[str, Any]]:
    """dbt lets a source's name repeat, so tables in different schemas get entries of their own."""
    tables: dict[tuple[tuple[str, Any], ...], list[dict[str, Any]]] = defaultdict(list)
    for suite in suites:
        tables[tuple(_location(suite, context).items())].append(_table(suite))
    entries = []
    for location, listed in tables.items():
        entry = dict(location)
        unquoted = {part: False for part in ("database", "schema") if _folds(entry.get(part), context)}
        inherited = context.facts.described_sources.get(entry["name"])
        quoting = unquoted if inherited is None else inherited.get("quoting")
        # A table inherits its source's freshness, tags and config only from the entry that it stands in.
        entries.append(without_empty({**(inherited or {}), **entry, "quoting": quoting, "tables": listed}))
    return entries


def _location(suite: Suite, context: Context) -> dict[str, str]:
    """From the option, else a hand-written source of that name, else `servers`."""
    option = suite.node.table.options.source
    assert option
    written = context.facts.described_sources.get(option.name)
    location: dict[str, str | None] = {"name": option.name}
    for part in ("database", "schema"):
        if given := getattr(option, part):
            location[part] = prose(given, required=True)
        elif written is not None:
            location[part] = written.get(part)
        else:
            location[part] = _from_servers(suite.node.contract.servers, part, context)
    return without_empty(location)


def _from_servers(servers: Sequence[Server], part: str, context: Context) -> str | None:
    """A target gets the server with its name or environment, else the first of its type."""
    adapters = [dialect.name for dialect in context.dialects]
    usable = [server for server in servers if getattr(server, part) and (server.type in adapters or part == "schema")]
    # DuckDB's `database` is a file's path, and dbt names the catalog itself.
    usable = [server for server in usable if not (part == "database" and server.type == "duckdb")]
    if not usable:
        return None

    def value(server: Server) -> str:
        return prose(getattr(server, part), required=True)

    def is_type(server: Server) -> str:
        return f"target.type == {jinja_string(server.type)}"

    own = [server for server in usable if server.type in adapters]
    everywhere = part == "schema" or {server.type for server in own} >= {*adapters}
    targets_own = "{{ target.database or '' }}" if "spark" in adapters else "{{ target.database }}"  # Spark has none
    fallback = value((own or usable)[0]) if everywhere else targets_own
    branches = [
        (
            f"{is_type(server)} and target.name in {[*dict.fromkeys(filter(None, (server.name, server.environment)))]}",
            value(server),
        )
        for server in own
        if len({value(other) for other in own if other.type == server.type}) > 1
    ]
    firsts = {server.type: server for server in reversed(own)}
    branches += [(is_type(server), value(server)) for server in firsts.values() if value(server) != fallback]
    chain = "{% el".join(f"if {condition} %}}{text}" for condition, text in branches)
    return f"{{% {chain}{{% else %}}{fallback}{{% endif %}}" if branches else fallback


def _folds(name: str | None, context: Context) -> bool:
    """dbt quotes a source's names, which would keep a plain name from following the warehouse's case rules."""
    return bool(name and name != name.lower() and not any(dialect.needs_quotes(name) for dialect in context.dialects))


def _table(suite: Suite) -> dict[str, Any]:
    node = suite.node
    table = node.table
    identifier = table.physical_name or table.name
    forced = table.options.quote
    tests = data_tests(suite)
    config = {**_freshness(suite), **descriptions.tags_and_meta(suite)}
    return without_empty(
        {
            "name": node.name,
            "identifier": None if identifier == node.name else prose(identifier.replace('"', '""'), required=True),
            "quoting": {"identifier": bool(forced)} if forced or _folds(identifier, suite.context) else None,
            "description": descriptions.description(table, table.deprecated, node.contract.description),
            "config": descriptions.merge_config(config, table.options.config),
            "columns": descriptions.columns(suite, tests),
            "data_tests": tests[None],
        }
    )


def _freshness(suite: Suite) -> dict[str, Any]:
    """For `dbt source freshness`, which takes one column. The freshness test checks every promise."""
    node, dialects = suite.node, suite.context.dialects
    for level in node.contract.service_levels_of(node.table):
        is_timed = level.kind in (ServiceLevelKind.LATENCY, ServiceLevelKind.FREQUENCY)
        column = node.table.column(level.columns[0][:1]) if level.columns else None
        if not is_timed or level.problem or level.informative or not isinstance(level.duration, Duration):
            continue
        if column is None or column.type.kind not in (Kind.DATE, Kind.TIMESTAMP):
            continue
        fields = {}
        for dialect in dialects:
            field = dialect.identifier(column.physical_name, is_quoted(node, column, dialects))
            if column.type.kind is Kind.DATE:
                field = dialect.end_of_day.format(field)
            if column.default_timezone not in (None, "UTC") and not column.type.zoned:
                field = dialect.in_zone.format(field, dialect.literal(column.default_timezone or ""))
            fields[dialect.name] = field
        only_warns = level.warns or suite.context.settings.service_levels == "warn"
        soft = level.warn_after if isinstance(level.warn_after, Duration) else level.duration if only_warns else None
        limits = {"warn_after": soft and _period(soft), "error_after": None if only_warns else _period(level.duration)}
        return {"loaded_at_field": by_adapter(fields), "freshness": without_empty(limits)}
    return {}


def _period(duration: Duration) -> OneLine:
    minutes = max(1, math.ceil(duration.approximate_seconds / 60))
    period, size = next(pair for pair in (("day", 1440), ("hour", 60), ("minute", 1)) if minutes % pair[1] == 0)
    return OneLine(count=minutes // size, period=period)
