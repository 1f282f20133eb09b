"""Checks a change against consumers' expectations.

A contract meets an expectation if it could replace it without losing a promise.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from dbt_odcs.changes import rulebook as rules
from dbt_odcs.changes.change import Change
from dbt_odcs.changes.comparison.contracts import Comparer, pair_tables
from dbt_odcs.changes.consumers.implied import without_implied
from dbt_odcs.changes.criteria import Criteria
from dbt_odcs.changes.review import Review, Shortfall
from dbt_odcs.model import Column, Contract, Status, latest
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
    olds: Sequence[Contract], news: Sequence[Contract], reviews: Sequence[Review], criteria: Criteria
) -> list[Shortfall]:
    """Returns the unmet clauses, and marks the reviews that break an expectation."""
    before, after = _by_major(olds), _by_major(news)
    plain = Criteria.of(criteria.new.settings)
    was, is_now = (Comparer(catalog, catalog, plain) for catalog in map(Catalog, (olds, news)))
    ids = {contract.id for contract in (*olds, *news)}
    objects = {table.name for contract in news for table in contract.tables}
    by_old: dict[tuple[str, int], list[Review]] = defaultdict(list)
    for each in reviews:
        if each.old:
            by_old[each.old.id, each.old.version.major].append(each)

    def held_to(expectation: Contract, old: Contract | None, new: Contract | None) -> list[Shortfall]:
        unmet = _unmet(expectation, new, is_now)
        known = _unmet(expectation, old, was) if unmet else []
        broken = [change for change in unmet if old and not any(_covers(each, change) for each in known)]
        pending = [Shortfall(expectation, change, pending=True) for change in unmet if change not in broken]
        reviewed = by_old[old.id, old.version.major] if old else ()
        review = next((each for each in reviewed if (each.new is new if new else each.old is old)), None)
        if review and new:
            elements = {change.element.lower() for change in broken}
            granted = _taken_for_granted(expectation, review, unmet)
            broken += (each for each in granted if each.element.lower() not in elements)
        fails = not (review and review.exempt)
        if review and broken and fails:
            review.breaks_expectations = True
        return pending + [Shortfall(expectation, change, fails=fails) for change in broken]

    found = []
    for expectation in criteria.expectations:
        named = expectation.options.expects
        assert named
        # Other projects' contracts are not loaded, but an expectation that names one of our objects may have misspelt
        # our id.
        is_ours = expectation.name != criteria.new.project and any(each.name in objects for each in expectation.tables)
        if not (named.id in ids or is_ours):
            continue
        old, new = (_provider(expectation, side[named.id][named.version]) for side in (before, after))
        own = held_to(expectation, old, new)
        followed = [_latest(expectation, side[named.id]) for side in (before, after)] if named.unpinned else []
        if followed and followed[1] and followed[1].version.major > named.version:
            paired = tuple(table for table, _ in pair_tables(expectation.tables, followed[1].tables))
            remedy = f"Its ref has no version. Ask the consumer to pin `v={named.version}` and run `expect`."
            for later in held_to(replace(expectation, tables=paired), *followed):
                found += [] if later.pending else [replace(later, change=replace(later.change, remedy=remedy))]
        found += (replace(each, change=replace(each.change, remedy="")) for each in own)
    # An expectation that the change edits is listed twice, in its old and its new form.
    once = {(each.expectation.id, each.change.rule, each.pending, *_clause(each.change)): each for each in found}
    return list(once.values())


def _by_major(contracts: Sequence[Contract]) -> dict[str, dict[int, list[Contract]]]:
    live: dict[str, dict[int, list[Contract]]] = defaultdict(lambda: defaultdict(list))
    for contract in contracts:
        if contract.status is not Status.RETIRED:
            live[contract.id][contract.version.major].append(contract)
    return live


def _latest(expectation: Contract, majors: dict[int, list[Contract]]) -> Contract | None:
    """The version that a ref with no version reads."""
    providers = filter(None, (_provider(expectation, each) for each in majors.values()))
    holders = [each for each in providers if pair_tables(expectation.tables, each.tables).pairs]
    return latest(holders) if holders else None


def _provider(expectation: Contract, candidates: Sequence[Contract]) -> Contract | None:
    return max(candidates, key=lambda each: len(pair_tables(expectation.tables, each.tables).pairs), default=None)


def _unmet(expectation: Contract, contract: Contract | None, comparer: Comparer) -> list[Change]:
    if contract is None:
        named = expectation.options.expects
        assert named
        return [Change(rules.CONTRACT_REMOVED, named.id, expectation.at, old=f"version {named.version}")]
    if not any(map(_is_asked, comparer.changes(expectation, contract))):
        return []
    rest = without_implied(expectation, contract, comparer.criteria.new.settings.between_includes_bounds)
    return list(filter(_is_asked, comparer.changes(rest, contract)))


def _is_asked(change: Change) -> bool:
    """Whether the expectation asks for this. It does not ask for anything that it leaves out."""
    if change.rule in _OF_TYPES:
        column = change.table.column(change.columns[0]) if change.table else None
        return column is None or not column.guessed
    return change.rule in _ASKED


def _covers(known: Change, change: Change) -> bool:
    """Whether the clause that `change` names was unmet already."""
    if known.rule in _GONE:
        return f"{change.element}.".startswith((f"{known.element}.", f"{known.element}["))
    family = known.rule.id.split("-")[0] == change.rule.id.split("-")[0]
    return family and _clause(known) == _clause(change)


def _clause(change: Change) -> tuple[object, ...]:
    """Identifies a change's clause. The columns tell apart two completeness levels of one object."""
    return change.element, change.subject, change.columns


def _taken_for_granted(expectation: Contract, review: Review, unmet: Sequence[Change]) -> Iterator[Change]:
    """Finds the changes that break a consumer although no clause forbids them: to the location, rows or meaning of what
    it reads.
    """
    tables = {old.name: own for own, old in pair_tables(expectation.tables, review.old.tables if review.old else ())}
    # A type that the expectation gives, and the contract meets, is all that the consumer asks for.
    mistyped = {change.columns[0][0] for change in unmet if change.rule in _OF_TYPES}
    for change in (finding.change for finding in review.findings):
        is_option = change.subject in ("enabled", "materialized", "SQL file", "project")
        if rules.READERS not in change.rule.breaks or (change.rule in _ASKED - {*_OF_TYPES} and not is_option):
            continue
        if change.rule is rules.RETENTION_EXTENDED:
            continue  # a reader relies only on the least
        if change.rule is rules.END_DATE_EARLIER:
            continue  # the version cannot go while it is expected
        if change.table is None:
            yield change
        elif table := tables.get(change.table.name):
            written = (change.table.column(path[:1]) for path in change.columns)
            names = {name.lower() for column in written if column for name in _names(column)}
            read = [column for column in table.columns if names & set(map(str.lower, _names(column)))]
            untyped = [column for column in read if column.guessed or column.physical_name in mistyped]
            if not change.columns or (untyped if change.rule in _OF_TYPES else read):
                yield change


def _names(column: Column) -> tuple[str, str]:
    return column.name, column.physical_name
