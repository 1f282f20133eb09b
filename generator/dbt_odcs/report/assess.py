"""Joins each contract with its clauses, their results and its readers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from dbt_odcs.clauses import Clause, clauses_of, promise_text
from dbt_odcs.clauses import outcome as generated
from dbt_odcs.model import Contract, NodeRef, Status, Table
from dbt_odcs.model.contract import latest
from dbt_odcs.model.manifest import ManifestNode
from dbt_odcs.report.addresses import addresses
from dbt_odcs.report.health import Attempt, ClauseHealth, ContractHealth, ObjectHealth, Outcome, Reader
from dbt_odcs.report.history import ClauseHistory
from dbt_odcs.report.results import BUILD, PARENT, QUARANTINE, Result, Verdict, counted_once, expectation_id
from dbt_odcs.report.wording import BUILT_IN


class CheckedObject(NamedTuple):
    """A schema object, and the model or source table that it describes."""

    contract: Contract
    table: Table
    ref: NodeRef
    node_id: str
    access: str | None
    is_in_dbt: bool
    masked_view: NodeRef | None = None
    identifier: str | None = None
    sources: Sequence[ManifestNode] = ()  # the source tables of other projects that stand for it

    @property
    def recorded_as(self) -> str:
        return expectation_id(self.contract.id, str(self.ref)) if self.contract.options.expects else self.node_id


@dataclass(frozen=True, slots=True)
class Evidence:
    histories: Mapping[str, Mapping[str, ClauseHistory]]  # by node and clause
    children: Mapping[str, Sequence[ManifestNode]]  # the models, snapshots and exposures that read each dbt node
    hash_of: Callable[[generated.CheckArguments], str]


def assess(
    contracts: Sequence[Contract],
    subjects: Sequence[CheckedObject],
    clauses: Sequence[generated.Outcome],
    evidence: Evidence,
) -> tuple[ContractHealth, ...]:
    tested: dict[tuple[str, str, str | None], list[generated.Outcome]] = defaultdict(list)
    untested: dict[tuple[str, str], list[generated.Outcome]] = defaultdict(list)
    for clause in sorted(dict.fromkeys(clauses), key=lambda clause: clause.at):
        if clause.node and clause.status is generated.ClauseStatus.ENFORCED:
            tested[clause.contract, clause.version, clause.node].append(clause)
        else:
            untested[clause.contract, clause.version].append(clause)
    objects: dict[int, list[ObjectHealth]] = defaultdict(list)
    for subject in subjects:
        own = tested[subject.contract.id, str(subject.contract.version), str(subject.ref)]
        objects[id(subject.contract)].append(_Object(subject, own, evidence).health())
    return tuple(
        replace(
            each, objects=tuple(objects[id(contract)]), untested=tuple(untested[contract.id, str(contract.version)])
        )
        for each in _without_objects(contracts)
        for contract in [each.contract]
    )


def unbuilt(contracts: Sequence[Contract]) -> tuple[ContractHealth, ...]:
    """The health of contracts that are in no dbt project. They have promises, and no results."""

    def of_table(contract: Contract, table: Table) -> ObjectHealth:
        checkable = (clause for clause in clauses_of(contract, table) if clause.is_checkable)
        return ObjectHealth(table=table, name=table.name, clauses=tuple(_promised(c, table.name) for c in checkable))

    return tuple(
        replace(each, objects=tuple(of_table(each.contract, table) for table in each.contract.tables))
        for each in _without_objects(contracts)
    )


def _without_objects(contracts: Sequence[Contract]) -> Iterator[ContractHealth]:
    ordered = sorted(contracts, key=lambda contract: (contract.id, contract.version))
    versions = defaultdict(list)
    for contract in ordered:
        versions[contract.id].append(contract)
    for contract, path in zip(ordered, addresses([(None, each) for each in ordered]), strict=True):
        ends = contract.end_date or contract.status in (Status.DEPRECATED, Status.RETIRED)
        live = (each for each in versions[contract.id] if ends and each.status is not Status.RETIRED)
        later = [each for each in live if each.version.major > contract.version.major]
        yield ContractHealth(contract=contract, path=path, objects=(), successor=latest(later) if later else None)


def _promised(clause: Clause, node: str) -> ClauseHealth:
    promise, is_scoped = promise_text(clause), clause.scope is not None
    return ClauseHealth(id=clause.id, node=node, promise=promise, columns=clause.columns, is_scoped=is_scoped)


class _Object:
    def __init__(self, subject: CheckedObject, outcomes: Sequence[generated.Outcome], evidence: Evidence) -> None:
        self.subject, self.evidence, self.name = subject, evidence, str(subject.ref)
        self.outcomes = {outcome.id: outcome for outcome in outcomes}
        self.histories = evidence.histories.get(subject.recorded_as, {}) if outcomes else {}
        self.found = {id_: each.results for id_, each in self.histories.items() if id_ not in (PARENT, QUARANTINE)}
        self.builds = self.found.get(BUILD, [])

    def health(self) -> ObjectHealth:
        subject = self.subject
        return ObjectHealth(
            table=subject.table,
            name=self.name,
            node_id=subject.node_id,
            ref=subject.ref,
            access=subject.access,
            is_in_dbt=subject.is_in_dbt,
            masked_view=subject.masked_view,
            clauses=tuple(map(self._clause, dict.fromkeys([*self.outcomes, *self._others()]))),
            attempt=self._attempt(),
            readers=_readers(subject, self.evidence.children),
            identifier=subject.identifier,
            quarantine=self.histories.get(QUARANTINE, ClauseHistory()).published,
            parent_change=self._parent_change(),
        )

    def _parent_change(self) -> Result | None:
        changes = self.histories.get(PARENT, ClauseHistory()).results
        checked = [each.at for id_, found in self.found.items() for each in found[-1:] if id_ != BUILD]
        return changes[-1] if changes and any(at < changes[-1].at for at in checked) else None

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

    def _clause(self, id_: str) -> ClauseHealth:
        outcome, recorded = self.outcomes.get(id_), self.found.get(id_, [])
        if outcome:
            clause = _promised(outcome.clause, self.name)
        else:
            clause = ClauseHealth(id=id_, node=self.name, promise=BUILT_IN.get(id_) or recorded[-1].promised or "")
        if not recorded:
            return clause

        def is_current(result: Result) -> bool:
            if outcome and outcome.types and result.promised:
                return result.promised in outcome.types
            if outcome and outcome.arguments and result.hash:
                return self.evidence.hash_of(outcome.arguments) == result.hash
            return True

        history = self.histories[id_]
        published = recorded[-1] if id_ == BUILD else history.published
        published = published if published and is_current(published) else None
        return replace(
            clause,
            status=published.verdict if published else Verdict.UNKNOWN,
            published=published,
            refused=history.blocking if history.blocking and is_current(history.blocking) else None,
            is_edited=not is_current(recorded[-1]),
            results=counted_once(tuple(recorded)),
            incidents=tuple(history.incidents),
            budget=history.budget,
        )


def _readers(subject: CheckedObject, children: Mapping[str, Sequence[ManifestNode]]) -> tuple[Reader, ...]:
    """Whatever reads the node itself, a source for it or its masked view, and the exposures anywhere below it."""
    readers, seen = [], {subject.node_id}
    starts = {subject.node_id: None} | {
        each.unique_id: f"{each.raw['source_name']}.{each.name}" for each in subject.sources
    }
    waiting = [
        (Reader(child, None, None, source), True) for id_, source in starts.items() for child in children.get(id_, ())
    ]
    for reader, is_near in waiting:
        node = reader.node
        if node.unique_id in seen:
            continue
        seen.add(node.unique_id)
        is_mask = "odcs_masks" in (node.raw.get("config", {}).get("meta") or {})
        if (is_near and not is_mask) or node.kind == "exposure":
            pins = (ref.version for ref in node.refs if ref.name == subject.ref.name)
            readers.append(
                reader._replace(pin=next((pin for pin in pins if subject.node_id.endswith(f".v{pin}")), None))
            )
        below = children.get(node.unique_id, ())
        waiting += [(Reader(child, reader.through or node.name, None), is_near and is_mask) for child in below]
    return tuple(readers)
