"""Compares what two readings of a contract enforce."""

from collections import Counter
from collections.abc import Iterator

from dbt_odcs.clauses import Clause, clauses_of, contract_clauses
from dbt_odcs.diagnostics import Diagnostics, Location
from dbt_odcs.model import Column, Contract, Operator, Reference, Rule, RuleKind, ServiceLevel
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
    """Lists everything that decides what is built and checked, without locations or spellings."""
    return [repr((name, value)) for _, name, value in _promises(contract)]


def _promises(contract: Contract) -> Iterator[_Promise]:
    identity = (contract.id, contract.version, contract.status, contract.owner, contract.end_date)
    yield contract.at, "contract", (*identity, _plain(contract.options.plain()))
    for server in contract.servers:
        yield contract.where("servers"), "server", (server.type, server.environment, server.database, server.schema)
    for clause in contract_clauses(contract):
        yield from _of_clause(None, clause)
    for table in contract.tables:
        yield table.at, "object", (table.name, table.physical_name, table.physical_type, _plain(table.options.plain()))
        for column in table.walk():
            # Inside JSON, giving a field a type is a promise of its own.
            is_typed = len(column.path) == 1 or column.logical_type or column.physical_type or column.children
            if is_typed and column.physical_name != KEYS:
                type_ = (str(column.type), column.default_timezone, _plain(column.options.plain()))
                yield column.at, "type", (table.name, column.path, *type_)
        for clause in clauses_of(contract, table):
            yield from _of_clause(table.name, clause)


def _of_clause(table: str | None, clause: Clause) -> Iterator[_Promise]:
    origin, limits, name = clause.origin, dict(clause.limits), f"`{clause.kind.keyword}`"
    if "keyword" in limits or clause.informative is not None or isinstance(origin, Column):
        return  # it promises nothing, or is a column's type, which is compared above
    if isinstance(origin, Rule):
        if clause.problem or (origin.kind is RuleKind.CUSTOM and origin.engine != "dbt"):
            yield clause.at, "rule", (table, "not enforced")
            return
        name, limits = "rule", {**limits, "query": origin.query, "implementation": origin.implementation}
    reads = [(to.file, to.table, to.properties) if isinstance(to, Reference) else to for to in clause.reads]
    options = origin.options.plain() if isinstance(origin, ServiceLevel) else None
    # A rule with two operators promises what two rules with one each do.
    for condition in [{each.value: limits.pop(each.value)} for each in Operator if each.value in limits] or [{}]:
        terms = (clause.columns, clause.warns, bool(clause.problem), reads, options, limits, condition)
        yield clause.at, name, (table, clause.kind.keyword, *map(_plain, terms))


def _plain(value: object) -> object:
    """`1e3` and `1000` are one number, and the order of keys says nothing."""
    if isinstance(value, dict):
        return [(key, _plain(value[key])) for key in sorted(value)]
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    ratio = getattr(value, "as_integer_ratio", None)
    return ratio() if ratio else value
