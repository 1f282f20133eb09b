"""The YAML entries of sources."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.binding.sql_files import is_quoted
from dbt_odcs.dbt.checks.suite import Suite
from dbt_odcs.dbt.render import descriptions
from dbt_odcs.dbt.render.companions import with_companion
from dbt_odcs.dbt.render.data_tests import data_tests
from dbt_odcs.dbt.syntax.escaping import by_adapter, jinja_string, prose, without_empty
from dbt_odcs.model import Duration, Kind, Server, ServiceLevelKind
from dbt_odcs.model.privacy import is_sensitive
from dbt_odcs.odcs.yaml_text import OneLine


def source_entries(suites: Sequence[Suite], context: Context) -> list[dict[str, Any]]:
    """dbt lets a source's name repeat, so tables in different schemas get entries of their own."""
    tables: dict[tuple[tuple[Any, ...], tuple[Any, ...]], list[dict[str, Any]]] = defaultdict(list)
    for suite in suites:
        location = _location(suite, context)
        written = context.facts.described_sources.get(location["name"])
        # A hand-written source decides the quoting of the parts that it names.
        own = [part for part in ("database", "schema") if written is None or getattr(suite.node.table.place, part)]
        quoting = {
            **((written or {}).get("quoting") or {}),
            **_quoting(suite, {part: location.get(part) for part in own}),
        }
        tables[tuple(location.items()), tuple(quoting.items())].append(
            with_companion(_table(suite), suite.node, context.facts)
        )
    entries = []
    for (location_items, quoting_items), listed in tables.items():
        entry = dict(location_items)
        # A table inherits its source's freshness, tags and config only from the entry that it stands in.
        inherited = context.facts.described_sources.get(entry["name"], {})
        entries.append(without_empty({**inherited, **entry, "quoting": dict(quoting_items), "tables": listed}))
    return entries


def _location(suite: Suite, context: Context) -> dict[str, str]:
    """From the option, else the `physicalName`, else a hand-written source of that name, else `servers`."""
    option = suite.node.table.options.source
    assert option
    written = context.facts.described_sources.get(option.name)
    location: dict[str, str | None] = {"name": option.name}
    for part in ("database", "schema"):
        if given := getattr(option, part) or getattr(suite.node.table.place, part):
            location[part] = prose(given, required=True)
        elif written is not None:
            location[part] = written.get(part)
        else:
            location[part] = _from_servers(suite.node.contract.servers, part, context)
    return without_empty(location)


def server_places(node: BoundNode, context: Context) -> dict[str, str]:
    """Where `servers` put a source: by each server's name, and by the type for targets that match no name."""
    option = node.table.options.source
    if option is None or option.name in context.facts.described_sources:
        return {}
    parts = (part for part in ("database", "schema") if not (getattr(option, part) or getattr(node.table.place, part)))
    return {
        f"{part} on {name}": getattr(server, part) or ""
        for part in parts
        for server in reversed(node.contract.servers)
        for name in (server.type, server.name)
    }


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


def _quoting(suite: Suite, names: Mapping[str, str | None]) -> dict[str, bool]:
    """dbt quotes a source's names, which would keep a plain name from following the warehouse's case rules."""
    table, dialects = suite.node.table, suite.context.dialects
    quoting: dict[str, bool] = {}
    for key, name in names.items():
        part = "table" if key == "identifier" else key
        is_own = getattr(table.place, part) == name  # the option `quote` is about the object's own name
        if name and is_own and (table.options.quote or part in table.place.quoted):
            quoting[key] = True
        elif name and name != name.lower() and not any(dialect.needs_quotes(name) for dialect in dialects):
            quoting[key] = False
            folding = next((dialect for dialect in dialects if dialect.fold(name) != name), None)
            if folding and name != name.upper() and table.options.quote is not False:
                message = f"The {part} `{name}` has no quotes, so {folding.name} looks for `{folding.fold(name)}`"
                way = "" if is_own else "put it in front of the `physicalName` and "
                hint = (
                    f"If it was created with quotes, {way}set the `dbt` option `quote: true`; if not, `quote: false`."
                )
                suite.context.diagnostics.note(table.where("physicalName"), "physical-name", message, hint)
    return quoting


def _table(suite: Suite) -> dict[str, Any]:
    node = suite.node
    table = node.table
    identifier = table.place.table
    tests = data_tests(suite)
    config = {**_freshness(suite), **descriptions.tags_and_meta(suite)}
    computed = table.options.source.identifier if table.options.source else None
    return without_empty(
        {
            "name": node.name,
            "identifier": computed
            or (None if identifier == node.name else prose(identifier.replace('"', '""'), required=True)),
            "quoting": without_empty({"identifier": table.options.quote})
            if computed
            else _quoting(suite, {"identifier": identifier}),
            "description": descriptions.description(table, table.deprecated, node.contract.description),
            "config": descriptions.merge_config(config, table.options.config),
            "columns": descriptions.columns(suite, tests),
            "data_tests": tests[None],
        }
    )


def _freshness(suite: Suite) -> dict[str, Any]:
    """For `dbt source freshness`, which takes one column and no schedule. The freshness test checks every promise."""
    node, dialects = suite.node, suite.context.dialects
    for level in node.contract.service_levels_of(node.table):
        is_timed = level.kind in (ServiceLevelKind.LATENCY, ServiceLevelKind.FREQUENCY) and not level.schedule
        column = node.table.column(level.columns[0][:1]) if level.columns else None
        if not is_timed or level.problem or level.informative or not isinstance(level.duration, Duration):
            continue
        if column is None or column.type.kind not in (Kind.DATE, Kind.TIMESTAMP):
            continue
        if is_sensitive(column, suite.context.settings):  # dbt would write its newest value to sources.json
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
