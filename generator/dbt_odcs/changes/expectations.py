"""Holds a change to what consumers expect. An expectation is met where the contract could replace it without loss."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from dbt_odcs.changes import rulebook as rules
from dbt_odcs.changes.change import Change
from dbt_odcs.changes.contracts import Comparer, pair_tables
from dbt_odcs.changes.review import Review, Shortfall
from dbt_odcs.changes.terms import Terms
from dbt_odcs.model import Column, Contract, Status
from dbt_odcs.odcs.references import Catalog

_GONE = (rules.OBJECT_REMOVED, rules.COLUMN_REMOVED)
_OF_TYPES = (rules.TYPE_CHANGED, rules.TYPE_NARROWED)
# What an expectation can ask for.
_ASKED = {
    *(*_GONE, *_OF_TYPES, rules.KEY_CHANGED, rules.REQUIRED_REMOVED, rules.UNIQUE_REMOVED, rules.RELATIONSHIP_REMOVED),
    *(rules.CONSTRAINT_LOOSENED, rules.CONSTRAINT_CHANGED, rules.PATTERN_CHANGED, rules.SEVERITY_LOWERED),
    *(rules.RULE_REMOVED, rules.RULE_LOOSENED, rules.RULE_REWRITTEN, rules.ENUM_VALUE_ADDED),
    *(rules.SERVICE_LEVEL_REMOVED, rules.SERVICE_LEVEL_LOOSENED),
}


def shortfalls(
    olds: Sequence[Contract], news: Sequence[Contract], reviews: Sequence[Review], terms: Terms
) -> list[Shortfall]:
    """Also marks the reviews that break an expectation."""
    before, after = _by_major(olds), _by_major(news)
    plain = Terms.of(terms.new.settings)
    was, is_now = (Comparer(catalog, catalog, plain) for catalog in map(Catalog, (olds, news)))
    ids = {contract.id for contract in (*olds, *news)}
    by_old: dict[int, list[Review]] = defaultdict(list)
    for each in reviews:
        by_old[id(each.old)].append(each)
    found = []
    for expectation in terms.expectations:
        named = expectation.options.expects
        if named is None or named.id not in ids:
            continue
        old, new = (_provider(expectation, side.get((named.id, named.version), [])) for side in (before, after))
        unmet = _unmet(expectation, new, is_now)
        known = _unmet(expectation, old, was) if unmet else []
        broken = [change for change in unmet if old and not any(_covers(each, change) for each in known)]
        found += [Shortfall(expectation, change, pending=True) for change in unmet if change not in broken]
        review = next((each for each in by_old[id(old)] if new is None or each.new is new), None) if old else None
        if review and new:
            elements = {change.element.lower() for change in broken}
            broken += (each for each in _taken_for_granted(expectation, review) if each.element.lower() not in elements)
        fails = not (review and review.exempt)
        found += [Shortfall(expectation, change, fails=fails) for change in broken]
        if review and broken and fails:
            review.breaks_expectations = True
    # An expectation that the change edits is there twice.
    once = {(each.expectation.id, each.change.rule, each.change.element, each.change.subject): each for each in found}
    return list(once.values())


def _by_major(contracts: Sequence[Contract]) -> dict[tuple[str, int], list[Contract]]:
    live = defaultdict(list)
    for contract in contracts:
        if contract.status is not Status.RETIRED:
            live[contract.id, contract.version.major].append(contract)
    return live


def _provider(expectation: Contract, candidates: Sequence[Contract]) -> Contract | None:
    return max(candidates, key=lambda each: len(pair_tables(expectation.tables, each.tables).pairs), default=None)


def _unmet(expectation: Contract, contract: Contract | None, comparer: Comparer) -> list[Change]:
    if contract is None:
        named = expectation.options.expects
        assert named
        return [Change(rules.CONTRACT_REMOVED, named.id, expectation.at, old=f"version {named.version}")]
    return [change for change in comparer.changes(expectation, contract) if _is_asked(change)]


def _is_asked(change: Change) -> bool:
    """What an expectation leaves out is not asked for."""
    if change.rule in _OF_TYPES:
        column = change.table.column(change.columns[0]) if change.table else None
        return column is None or not column.guessed
    return change.rule in _ASKED


def _covers(known: Change, change: Change) -> bool:
    """Whether the clause that `change` names was unmet already."""
    if known.rule in _GONE:
        return f"{change.element}.".startswith((f"{known.element}.", f"{known.element}["))
    family = known.rule.id.split("-")[0] == change.rule.id.split("-")[0]
    return family and (known.element, known.subject) == (change.element, change.subject)


def _taken_for_granted(expectation: Contract, review: Review) -> Iterator[Change]:
    """The changes that no clause can rule out: to the place, the rows or the meaning of what the consumer reads."""
    tables = {old.name: own for own, old in pair_tables(expectation.tables, review.old.tables if review.old else ())}
    for change in (finding.change for finding in review.findings):
        is_option = change.subject in ("enabled", "materialized", "SQL file", "project")
        if rules.READERS not in change.rule.breaks or (change.rule in _ASKED - {*_OF_TYPES} and not is_option):
            continue
        if change.rule is rules.END_DATE_EARLIER:
            continue  # the version cannot go while it is expected
        if change.table is None:
            yield change
        elif table := tables.get(change.table.name):
            written = (change.table.column(path[:1]) for path in change.columns)
            names = {name.lower() for column in written if column for name in _names(column)}
            read = [column for column in table.columns if names & set(map(str.lower, _names(column)))]
            if not change.columns or any(change.rule not in _OF_TYPES or column.guessed for column in read):
                yield change


def _names(column: Column) -> tuple[str, str]:
    return column.name, column.physical_name
