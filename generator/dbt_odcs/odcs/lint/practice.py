"""Checks that a contract says what its readers need, and points at things that exist."""

import re
from collections.abc import Callable, Iterator, Sequence

from dbt_odcs.clauses import clauses_of, contract_clauses
from dbt_odcs.diagnostics import Diagnostic, Location, Severity
from dbt_odcs.model import Contract, Reference, Relationship, Rule, ServiceLevel, ServiceLevelKind, Status, path_text
from dbt_odcs.model.checks import REPEATED_STEPS
from dbt_odcs.model.manifest import Manifest
from dbt_odcs.odcs.lint import findings
from dbt_odcs.odcs.references import Catalog, find_named

_FRESHNESS = (ServiceLevelKind.LATENCY, ServiceLevelKind.FREQUENCY, ServiceLevelKind.TIME_OF_AVAILABILITY)
_NAMES_NOTHING = re.compile("is not in the contract|has no property")
_MOST_NAMES = 8


def check_practice(contract: Contract) -> Iterator[Diagnostic]:
    if contract.owner is None:
        yield findings.NO_OWNER.broken(contract.where("team"), f"The contract `{contract.id}` has no owner")
    if contract.status is Status.DEPRECATED and contract.end_date is None:
        message = f"Version {contract.version} is deprecated, and has no end date"
        yield findings.NO_END_DATE.broken(contract.where("status"), message)
    yield from _check_freshness(contract)
    yield from _check_descriptions(contract)


def _check_freshness(contract: Contract) -> Iterator[Diagnostic]:
    """One promise is enough, as a contract's small lookup tables seldom need their own."""
    levels = [level for level in contract.service_levels if level.kind in _FRESHNESS]
    if contract.status is Status.RETIRED or not contract.tables or any(not level.problem for level in levels):
        return
    if not levels:
        yield findings.NO_FRESHNESS.broken(contract.where("slaProperties"), "The contract makes no freshness promise")
    elif not _NAMES_NOTHING.search(levels[0].problem or ""):
        yield findings.NO_FRESHNESS.broken(levels[0].at, f"`{levels[0].name}` cannot be checked: {levels[0].problem}")


def _check_descriptions(contract: Contract) -> Iterator[Diagnostic]:
    if not contract.description:
        message = f"The contract `{contract.id}` does not say what it is for"
        yield findings.NO_DESCRIPTION.broken(
            contract.where("description"), message, "Add `description: {purpose: ...}`."
        )
    for table in contract.tables:
        if not (table.description or table.options.description or (contract.description and len(contract.tables) == 1)):
            yield findings.NO_DESCRIPTION.broken(table.at, f"The object `{table.name}` has no description")
        bare = [
            column
            for column in table.walk()
            if not (column.description or column.options.description or column.physical_name in REPEATED_STEPS)
        ]
        if bare:
            names = ", ".join(f"`{path_text(column.path)}`" for column in bare[:_MOST_NAMES])
            more = f" and {len(bare) - _MOST_NAMES} more" if len(bare) > _MOST_NAMES else ""
            yield findings.NO_DESCRIPTION.broken(bare[0].at, f"In `{table.name}`, no description for {names}{more}")


def check_references(
    contract: Contract,
    catalog: Catalog,
    knows_every_contract: bool,
    is_dbt_node: Callable[[Reference], bool] = lambda _: False,
) -> Iterator[Diagnostic]:
    for table in contract.tables:
        for link in table.relationships:
            if isinstance(reason := catalog.resolve(link, contract), str):
                if not link.problem and not catalog.find_table(link.to[0].table, contract) and is_dbt_node(link.to[0]):
                    continue  # `generate` tests against a model or source that has no contract, too
                found = findings.DANGLING_REFERENCE.broken(
                    link.where("to"), f"The relationship has no target: {reason}"
                )
                if _may_be_elsewhere(link, contract, catalog, knows_every_contract):
                    hint = "If the target is in another contract, lint the two together."
                    found = Diagnostic(found.at, Severity.WARNING, found.rule, found.message, hint)
                yield found
    of_tables = (clause for table in contract.tables for clause in clauses_of(contract, table))
    for clause in (*of_tables, *contract_clauses(contract)):
        origin, problem = clause.origin, clause.problem
        if isinstance(origin, Rule) and _NAMES_NOTHING.search(problem or ""):
            yield findings.DANGLING_REFERENCE.broken(origin.where("arguments"), f"The rule cannot run: {problem}")
        elif isinstance(origin, ServiceLevel) and _NAMES_NOTHING.search(problem or ""):
            message = f"`{origin.name}` cannot be checked: {problem}"
            yield findings.DANGLING_REFERENCE.broken(origin.where("element"), message)


def _may_be_elsewhere(link: Relationship, contract: Contract, catalog: Catalog, knows_every_contract: bool) -> bool:
    if link.problem:
        return False
    target = link.to[0]
    if target.file and "://" in target.file:
        return True
    if knows_every_contract or (not target.file and find_named(contract.tables, target.table, target.by_id)):
        return False
    return catalog.find_table(target.table, contract, target.by_id) is None


def check_public_models(manifest: Manifest, contracts: Sequence[Contract]) -> Iterator[Diagnostic]:
    for node in (node for node in manifest.own("model") if not node.is_masked_view):
        majors = (contract for contract in contracts if node.version in (None, str(contract.version.major)))
        if node.access == "public" and not any(node.stands_for(table) for each in majors for table in each.tables):
            version = f" v{node.version}" if node.version else ""
            message = f"The model `{node.name}`{version} is public, and has no contract"
            yield findings.PUBLIC_MODEL_WITHOUT_CONTRACT.broken(Location(node.path), message)
