"""Lists the changes between two versions of one contract."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.change import Change, Pairing, Recorder, dbt_name, pair
from dbt_odcs.changes.comparison.columns import Renames, compare_columns
from dbt_odcs.changes.comparison.enforcement import compare_contract_guards, compare_options
from dbt_odcs.changes.comparison.metadata import compare_common, compare_deprecation, compare_fields
from dbt_odcs.changes.comparison.placement import compare_placement
from dbt_odcs.changes.comparison.quality import compare_rules
from dbt_odcs.changes.comparison.service_levels import (
    KeptTable,
    compare_element_ends,
    compare_end_dates,
    compare_service_levels,
)
from dbt_odcs.changes.criteria import Criteria
from dbt_odcs.clauses import Clause, clauses_of, contract_clauses, origins
from dbt_odcs.diagnostics import Location
from dbt_odcs.model import Contract, Options, Relationship, Status, Table, path_text
from dbt_odcs.odcs.references import Catalog

_Promised = tuple[Contract, Sequence[Clause]]  # the clauses of one object, and their contract
_NAME_THE_FILE = "Name a version of the target that has the column: `to: FILE.yaml#/schema/OBJECT/properties/COLUMN`."


@dataclass(frozen=True, slots=True)
class Comparer:
    old_catalog: Catalog
    new_catalog: Catalog
    criteria: Criteria

    def changes(self, old: Contract, new: Contract) -> list[Change]:
        if old == new and not any(
            self._may_differ(old, new, *tables) for tables in zip(old.tables, new.tables, strict=True)
        ):
            return []
        recorder = Recorder([], old.id)
        major = new.version.major if old.version.major == new.version.major else None
        if major is not None:  # each major has a life of its own
            _compare_life(recorder, old, new)
        compare_fields(recorder, old, new, name="name")
        compare_common(recorder, old, new, "contract")
        compare_contract_guards(recorder, old, new, self.criteria)
        tables = pair_tables(old.tables, new.tables)
        kept = {}
        all_old, all_new = [*contract_clauses(old)], [*contract_clauses(new)]
        for before, after in tables:
            own = recorder.of_table(before)
            _compare_table(own, _with_own_options(before, old), _with_own_options(after, new))
            compare_options(own, before, after, self.criteria)
            compare_placement(own, before, after, major, self.criteria)
            olds, news = clauses_of(old, before), clauses_of(new, after)
            all_old += olds
            all_new += news
            old_paths = compare_columns(own, before, after, (olds, news), self.criteria)
            compare_rules(
                own, (before, olds), (after, news), old_paths, self.criteria.new.settings.between_includes_bounds
            )
            self._compare_relationships(own, (old, olds), (new, news), after.at, old_paths)
            kept[after.name] = KeptTable(before, old_paths)
        for before in tables.removed:
            recorder.of_table(before).add(rulebook.OBJECT_REMOVED, new.where("schema"), "", before.name, None)
        for after in tables.added:
            recorder.of_table(after).add(rulebook.OBJECT_ADDED, after.at, "", None, after.name)
        compare_service_levels(recorder, all_old, all_new, kept, new.where("slaProperties"))
        if major is not None:
            compare_element_ends(recorder, old, new, kept)
        return sorted(_without_echoes(recorder.changes, old.id), key=lambda change: change.at)

    def _may_differ(self, old: Contract, new: Contract, before: Table, after: Table) -> bool:
        """Whether the versions need comparing.

        Even with the same text, the project's config or a relationship's target may have changed. What the old side
        enforced is worked out only where the new side is in doubt.
        """
        was, is_now = self.criteria.old.build_of(before), self.criteria.new.build_of(after)
        if (
            was
            and is_now
            and not is_now.checks.is_in_doubt
            and self.criteria.old.settings == self.criteria.new.settings
        ):
            was = was._replace(checks=was.checks._replace(enforced=is_now.checks.enforced, gated=is_now.checks.gated))
        return was != is_now or any(
            _target(link, old, self.old_catalog) != _target(link, new, self.new_catalog) for link in after.relationships
        )

    def _compare_relationships(
        self, recorder: Recorder, old: _Promised, new: _Promised, at: Location, old_paths: Renames
    ) -> None:
        olds = [(link, _target(link, old[0], self.old_catalog)) for link in origins(old[1], Relationship)]
        news = [
            (replace(link, columns=tuple(old_paths.get(path, path) for path in link.columns)), target)
            for link in origins(new[1], Relationship)
            for target in [_target(link, new[0], self.new_catalog)]
        ]
        pairing = pair(
            olds,
            news,
            lambda entry: entry[1] and frozenset(zip(entry[0].columns, entry[1], strict=False)),
            lambda entry: (entry[0].columns, _to(entry[0]), entry[0].problem),
        )
        for (before, had_target), (after, has_target) in pairing:
            own = recorder.of_columns(*before.columns)
            compare_common(own, before, after, "relationship")
            if had_target and not has_target and self._has_object(after, new[0]):
                own.add(rulebook.RELATIONSHIP_REMOVED, after.at, _from(before), _to(before), "no target")
                own.changes[-1] = replace(own.changes[-1], remedy=_NAME_THE_FILE)
        for before, _ in pairing.removed:
            recorder.of_columns(*before.columns).add(rulebook.RELATIONSHIP_REMOVED, at, _from(before), _to(before))
        for after, _ in pairing.added:
            recorder.of_columns(*after.columns).add(
                rulebook.RELATIONSHIP_ADDED, after.at, _from(after), None, _to(after)
            )

    def _has_object(self, link: Relationship, origin: Contract) -> bool:
        """Without a contract, the target can still be a plain dbt model."""
        return self.new_catalog.find_table(link.to[0].table, origin, link.to[0].by_id) is not None


def _without_echoes(changes: Sequence[Change], contract_id: str) -> list[Change]:
    """Drops the metadata change of an option that another rule has already reported."""
    judged = {(element, f"dbt option {each.subject}") for each in changes for element in (each.element, contract_id)}
    return [change for change in dict.fromkeys(changes) if (change.element, change.subject) not in judged]


def pair_tables(olds: Sequence[Table], news: Sequence[Table]) -> Pairing[Table]:
    return pair(
        olds,
        news,
        lambda table: table.id,
        lambda table: table.name,
        dbt_name,
        lambda table: (table.physical_name or table.name).lower(),
    )


def _compare_life(recorder: Recorder, old: Contract, new: Contract) -> None:
    if old.id != new.id:
        recorder.add(rulebook.CONTRACT_ID_CHANGED, new.where("id"), "", old.id, new.id)
    if old.status is not new.status:
        rule = rulebook.DEPRECATED if new.status is Status.DEPRECATED else rulebook.STATUS_CHANGED
        rule = rulebook.CONTRACT_WITHDRAWN if new.status.is_draft and not old.status.is_draft else rule
        recorder.add(rule, new.where("status"), "", old.status.value, new.status.value)
    compare_end_dates(recorder, old, new)


def _with_own_options(table: Table, contract: Contract) -> Table:
    own, inherited = table.options.plain(), contract.options.plain()
    given = {name: value for name, value in table.options.given().items() if inherited.get(name) != own[name]}
    return replace(table, options=Options.of(given))


def _compare_table(recorder: Recorder, old: Table, new: Table) -> None:
    compare_deprecation(recorder, old.deprecated, new.deprecated, new)
    compare_fields(recorder, old, new, physical_type="physicalType")
    compare_fields(recorder, old, new, measures="measures")
    compare_common(recorder, old, new, "object", handled=("model",))


def _target(link: Relationship, origin: Contract, catalog: Catalog) -> tuple[Hashable, ...] | None:
    """Identifies a relationship's target, however the reference is spelled and wherever its file is."""
    target = catalog.resolve(link, origin)
    if isinstance(target, str):
        return None
    columns = ((path, target.table.column(path)) for path in target.columns)
    return tuple((dbt_name(target.table), (column and column.id) or path) for path, column in columns)


def _from(link: Relationship) -> str:
    return ", ".join(map(path_text, link.columns)) if len(link.columns) > 1 else ""


def _to(link: Relationship) -> str:
    return ", ".join(reference.text for reference in link.to)
