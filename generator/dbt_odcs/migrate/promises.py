"""Compares what two readings of a contract enforce."""

from collections import Counter
from collections.abc import Iterator

from dbt_odcs.diagnostics import Diagnostics, Location
from dbt_odcs.model import Column, Contract, Rule, RuleKind, Table
from dbt_odcs.model.checks import KEYS

_Promise = tuple[Location, str, object]


def report_differences(before: Contract, after: Contract, diagnostics: Diagnostics) -> None:
    old, new = Counter(promises(before)), Counter(promises(after))
    contract, differing = (before, old - new) if old - new else (after, new - old)
    for at, name, value in _promises(contract) if differing else ():
        if repr((name, value)) not in differing:
            continue
        message = f"Valid ODCS 3.2 cannot say what this {name} says, so migrating would change the checks"
        diagnostics.error(at, "cannot-migrate", message, "`dbt-odcs lint` shows what the standard wants here.")


def promises(contract: Contract) -> list[str]:
    """All that decides what is built and checked, without places and spellings."""
    return [repr((name, value)) for _, name, value in _promises(contract)]


def _promises(contract: Contract) -> Iterator[_Promise]:
    yield (
        contract.at,
        "contract",
        (contract.id, contract.version, contract.status, contract.owner, _plain(contract.options.plain())),
    )
    for server in contract.servers:
        yield contract.where("servers"), "server", (server.type, server.environment, server.database, server.schema)
    for level in contract.service_levels:
        limits = (
            level.duration,
            level.percent,
            level.date,
            level.warns,
            _plain(level.options.plain()),
            bool(level.problem),
        )
        yield level.at, "service level", (level.kind, level.table, level.columns, *limits)
    for table in contract.tables:
        for at, name, value in _of_table(table):
            yield at, name, (table.name, value)


def _of_table(table: Table) -> Iterator[_Promise]:
    yield (
        table.at,
        "object",
        (table.physical_name, table.physical_type, table.primary_key, _plain(table.options.plain())),
    )
    for column in table.walk():
        yield from _of_column(column)
    for rule in table.all_rules():
        yield from _of_rule(rule)
    for relationship in table.relationships:
        targets = [(to.file, to.table, to.properties) for to in relationship.to]
        yield relationship.at, "relationship", (relationship.columns, targets, bool(relationship.problem))


def _of_column(column: Column) -> Iterator[_Promise]:
    # Inside JSON, giving a field a type is a promise of its own.
    is_typed = len(column.path) == 1 or column.logical_type or column.physical_type or column.children
    if is_typed and column.physical_name != KEYS:
        yield (
            column.at,
            "type",
            (column.path, str(column.type), column.default_timezone, _plain(column.options.plain())),
        )
    for check in column.checks:
        yield check.at, f"`{check.kind.keyword}`", (column.path, _plain(check.value))


def _of_rule(rule: Rule) -> Iterator[_Promise]:
    if rule.kind is RuleKind.TEXT:
        return
    if rule.problem or (rule.kind is RuleKind.CUSTOM and rule.engine != "dbt"):
        yield rule.at, "rule", "not enforced"
        return
    measure = (rule.kind, rule.columns, rule.values, rule.pattern, rule.format, rule.query, _plain(rule.implementation))
    for limits in [(each.operator, *map(_plain, each.limits)) for each in rule.conditions] or [()]:
        yield rule.at, "rule", (*measure, rule.percent, rule.warns, limits)


def _plain(value: object) -> object:
    """`1e3` and `1000` are one number, and the order of keys says nothing."""
    if isinstance(value, dict):
        return [(key, _plain(value[key])) for key in sorted(value)]
    ratio = getattr(value, "as_integer_ratio", None)
    return ratio() if ratio else value
