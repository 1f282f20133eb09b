"""Joins each contract with its clauses, their results and its readers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from dbt_odcs.clauses import Clause, clauses_of, kinds, promise_text
from dbt_odcs.clauses import outcome as generated
from dbt_odcs.model import Contract, NodeRef, Status, Table
from dbt_odcs.model.contract import latest
from dbt_odcs.model.manifest import ManifestNode
from dbt_odcs.report import history
from dbt_odcs.report.addresses import addresses
from dbt_odcs.report.results import BUILD, Result, Results, Verdict, counted_once, expectation_id
from dbt_odcs.report.standing import Attempt, ClauseStanding, ObjectStanding, Outcome, Reader, Standing
from dbt_odcs.report.wording import BUILT_IN


class Subject(NamedTuple):
    """A schema object, and the model or source table that it describes."""

    contract: Contract
    table: Table
    ref: NodeRef
    node_id: str
    access: str | None
    is_in_dbt: bool
    ages: bool  # its rows change only when dbt builds it, unlike those of a view or a source
    masked_view: NodeRef | None = None

    @property
    def recorded_as(self) -> str:
        return expectation_id(self.contract.id, str(self.ref)) if self.contract.options.expects else self.node_id


@dataclass(frozen=True, slots=True)
class Evidence:
    results: Results
    children: Mapping[str, Sequence[ManifestNode]]  # the models, snapshots and exposures that read each dbt node
    now: datetime
    service_levels_warn: bool = False


def assess(
    contracts: Sequence[Contract], subjects: Sequence[Subject], clauses: Sequence[generated.Outcome], evidence: Evidence
) -> tuple[Standing, ...]:
    tested: dict[tuple[str, str, str | None], list[generated.Outcome]] = defaultdict(list)
    untested: dict[tuple[str, str], list[generated.Outcome]] = defaultdict(list)
    for clause in sorted(dict.fromkeys(clauses), key=lambda clause: clause.at):
        if clause.node and clause.status is generated.ClauseStatus.ENFORCED:
            tested[clause.contract, clause.version, clause.node].append(clause)
        else:
            untested[clause.contract, clause.version].append(clause)
    objects: dict[int, list[ObjectStanding]] = defaultdict(list)
    for subject in subjects:
        own = tested[subject.contract.id, str(subject.contract.version), str(subject.ref)]
        objects[id(subject.contract)].append(_Object(subject, own, evidence).standing())
    return tuple(
        replace(
            each, objects=tuple(objects[id(contract)]), untested=tuple(untested[contract.id, str(contract.version)])
        )
        for each in _standings(contracts)
        for contract in [each.contract]
    )


def unbuilt(contracts: Sequence[Contract]) -> tuple[Standing, ...]:
    """Of contracts that are in no dbt project: their promises, and no results."""

    def of_table(contract: Contract, table: Table) -> ObjectStanding:
        checkable = (clause for clause in clauses_of(contract, table) if clause.is_checkable)
        return ObjectStanding(table=table, name=table.name, clauses=tuple(_promised(c, table.name) for c in checkable))

    return tuple(
        replace(each, objects=tuple(of_table(each.contract, table) for table in each.contract.tables))
        for each in _standings(contracts)
    )


def _standings(contracts: Sequence[Contract]) -> Iterator[Standing]:
    ordered = sorted(contracts, key=lambda contract: (contract.id, contract.version))
    versions = defaultdict(list)
    for contract in ordered:
        versions[contract.id].append(contract)
    for contract, path in zip(ordered, addresses([(None, each) for each in ordered]), strict=True):
        ends = contract.end_date or contract.status in (Status.DEPRECATED, Status.RETIRED)
        live = (each for each in versions[contract.id] if ends and each.status is not Status.RETIRED)
        later = [each for each in live if each.version.major > contract.version.major]
        yield Standing(contract=contract, path=path, objects=(), successor=latest(later) if later else None)


def _promised(clause: Clause, node: str) -> ClauseStanding:
    promise, is_scoped = promise_text(clause), clause.scope is not None
    return ClauseStanding(id=clause.id, node=node, promise=promise, columns=clause.columns, is_scoped=is_scoped)


class _Object:
    def __init__(self, subject: Subject, outcomes: Sequence[generated.Outcome], evidence: Evidence) -> None:
        self.subject, self.evidence, self.name = subject, evidence, str(subject.ref)
        self.outcomes = {outcome.id: outcome for outcome in outcomes}
        self.found = evidence.results.by_node.get(subject.recorded_as, {}) if outcomes else {}
        self.builds = self.found.get(BUILD, ())

    def standing(self) -> ObjectStanding:
        subject = self.subject
        return ObjectStanding(
            table=subject.table,
            name=self.name,
            node_id=subject.node_id,
            ref=subject.ref,
            access=subject.access,
            is_in_dbt=subject.is_in_dbt,
            masked_view=subject.masked_view,
            clauses=tuple(map(self._clause, dict.fromkeys([*self.outcomes, *self._others()]))),
            attempt=self._attempt(),
            readers=_readers(subject.node_id, subject.ref.name, self.evidence.children),
        )

    def _others(self) -> Iterator[str]:
        """Built-in and hand-written checks count too, unless a later test of the columns ran without them."""
        last = {id_: results[-1] for id_, results in self.found.items()}
        tested = [result.at for id_, result in last.items() if id_.endswith(".column") and not result.blocked]
        for id_, result in last.items():
            is_removed = not result.is_hand_written and id_ not in BUILT_IN
            if id_ == BUILD or (not is_removed and result.at >= max(tested, default=result.at)):
                yield id_

    def _attempt(self) -> Attempt | None:
        if not self.builds:
            return None
        build = self.builds[-1]
        if build.verdict is not Verdict.FAIL:
            outcome = Outcome.PUBLISHED if build.verdict is Verdict.PASS else Outcome(build.verdict.value)
        elif build.blocked:
            outcome = Outcome.BLOCKED
        else:
            is_partial = any(each.blocked and each.at == build.at for found in self.found.values() for each in found)
            outcome = Outcome.PARTLY_BLOCKED if is_partial else Outcome.PUBLISHED
        return Attempt(outcome, build.at, tuple(build.failed_parents.split(", ")) if build.failed_parents else ())

    def _clause(self, id_: str) -> ClauseStanding:
        outcome, recorded, evidence = self.outcomes.get(id_), self.found.get(id_, ()), self.evidence
        if outcome:
            clause = _promised(outcome.clause, self.name)
        else:
            clause = ClauseStanding(id=id_, node=self.name, promise=BUILT_IN.get(id_) or recorded[-1].promised or "")
        if not recorded:
            return clause

        def is_current(result: Result) -> bool:
            if outcome and outcome.types and result.promised:
                return result.promised in outcome.types
            return not (outcome and outcome.terms and result.terms) or outcome.terms == result.terms

        overdue = self._overdue(outcome) if outcome else None
        carried = history.aged(recorded, self.builds, overdue, evidence.now) if overdue else ()
        results = tuple(sorted((*recorded, *carried), key=lambda result: result.at))
        summary, window = evidence.results.summary(self.subject.recorded_as, id_), evidence.results.window
        has_budget = window and results[-1].kind in history.SERVICE_LEVELS
        budget = history.budget(summary, results, window, evidence.now) if window and has_budget else None

        published = next((each for each in reversed(results) if id_ == BUILD or not each.blocked), None)
        published = published if published and is_current(published) and self._still_holds(published) else None
        refused = next((each for each in reversed(results) if each.blocked and id_ != BUILD), None)
        is_of_last_attempt = refused and (not self.builds or refused.at >= self.builds[-1].at)
        return replace(
            clause,
            status=published.verdict if published else Verdict.UNKNOWN,
            published=published,
            refused=refused if refused and is_of_last_attempt and refused.is_breach and is_current(refused) else None,
            is_edited=not is_current(recorded[-1]),
            results=counted_once(results),
            stretches=summary.stretches,
            incidents=history.incidents(summary, results, self.builds),
            budget=budget,
        )

    def _still_holds(self, result: Result) -> bool:
        """A breach stands until a check says otherwise. A pass says nothing of the rows of a later build."""
        later = (build for build in self.builds if build.at > result.at)
        return result.verdict is not Verdict.PASS or all(b.blocked or b.verdict is Verdict.SKIPPED for b in later)

    def _overdue(self, outcome: generated.Outcome) -> Verdict | None:
        """The verdict that a freshness clause gets as its table ages."""
        clause = outcome.clause
        if not self.subject.ages or clause.kind not in (kinds.FRESHNESS, kinds.FREQUENCY):
            return None
        warns = self.evidence.service_levels_warn or str(outcome.project_config.get("severity")).lower() == "warn"
        return Verdict.WARN if warns or not clause.limits.get("error_after") else Verdict.FAIL


def _readers(node_id: str, name: str, children: Mapping[str, Sequence[ManifestNode]]) -> tuple[Reader, ...]:
    """Whatever reads the node itself or its masked view, and the exposures anywhere below it."""
    readers, seen = [], {node_id}
    waiting: list[tuple[ManifestNode, str | None, bool]] = [(child, None, True) for child in children.get(node_id, ())]
    for node, through, is_near in waiting:
        if node.unique_id in seen:
            continue
        seen.add(node.unique_id)
        is_mask = "odcs_masks" in (node.raw.get("config", {}).get("meta") or {})
        if (is_near and not is_mask) or node.kind == "exposure":
            pin = next((ref.version for ref in node.refs if ref.name == name), None)
            readers.append(Reader(node, through, pin))
        waiting += [(child, through or node.name, is_near and is_mask) for child in children.get(node.unique_id, ())]
    return tuple(readers)
