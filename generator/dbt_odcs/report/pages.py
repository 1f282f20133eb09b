"""Joins each contract with its clauses, results and consumers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from dbt_odcs.clauses import promise_text
from dbt_odcs.clauses.outcome import ClauseStatus, Outcome
from dbt_odcs.model import Contract, Status, Table
from dbt_odcs.model.manifest import ManifestNode
from dbt_odcs.report.results import BUILD, Results, ResultStatus, Series
from dbt_odcs.report.wording import BUILT_IN

PAGES = "contracts"


class Subject(NamedTuple):
    """A schema object, and the model or source table that it describes."""

    contract: Contract
    table: Table
    name: str
    source: str | None
    node_id: str
    call: str  # its `ref()` or `source()`


class Row(NamedTuple):
    id: str
    verdict: ResultStatus
    promise: str
    series: Series | None

    @property
    def status(self) -> str:
        """A build fails only for rows that it did not publish, even if it published others."""
        is_blocked = self.id == BUILD or (self.series and self.series.last.blocked)
        return "blocked" if self.verdict is ResultStatus.FAIL and is_blocked else self.verdict.value


class Consumer(NamedTuple):
    node: ManifestNode
    through: str | None  # None where it reads the object itself
    pin: str | None


@dataclass
class Section:
    table: Table
    name: str
    call: str
    rows: list[Row]
    consumers: list[Consumer]

    @property
    def build(self) -> Series | None:
        return next((row.series for row in self.rows if row.id == BUILD), None)


@dataclass
class Page:
    contract: Contract
    path: str
    sections: list[Section]
    untested: list[Outcome]
    versions: "list[Page]" = field(default_factory=list, repr=False)

    @property
    def title(self) -> str:
        tables = self.contract.tables
        return self.contract.name or (tables[0].name if len(tables) == 1 else self.contract.id)

    @property
    def rows(self) -> list[Row]:
        return [row for section in self.sections for row in section.rows]

    @property
    def counts(self) -> Counter[str]:
        return Counter(row.verdict.value for row in self.rows)

    @property
    def not_enforced(self) -> list[Outcome]:
        return [clause for clause in self.untested if clause.status is ClauseStatus.NOT_ENFORCED]

    @property
    def checked_at(self) -> datetime | None:
        return max((row.series.last.at for row in self.rows if row.series), default=None)

    @property
    def status(self) -> str:
        """`pass` only if every tested clause passed."""
        if self.contract.status is Status.RETIRED:
            return "retired"
        if breached := {row.status for row in self.rows if row.verdict is ResultStatus.FAIL}:
            return "fail" if "fail" in breached else "blocked"
        worst = min((row.verdict for row in self.rows), key=lambda verdict: verdict.rank, default=ResultStatus.UNKNOWN)
        if worst in (ResultStatus.UNKNOWN, ResultStatus.SKIPPED):
            return (
                "partial"
                if any(row.verdict is ResultStatus.PASS and row.id != BUILD for row in self.rows)
                else "unknown"
            )
        return worst.value

    @property
    def runs(self) -> list[tuple[datetime, ResultStatus]]:
        """The worst verdict of each run."""
        worst: dict[datetime, ResultStatus] = {}
        for point in (point for row in self.rows if row.series for point in row.series.points):
            if point.at not in worst or point.verdict.rank < worst[point.at].rank:
                worst[point.at] = point.verdict
        return sorted(worst.items())


def contract_pages(
    contracts: Sequence[Contract],
    subjects: Sequence[Subject],
    clauses: Sequence[Outcome],
    results: Results,
    children: Mapping[str, Sequence[ManifestNode]],
) -> list[Page]:
    """`children` has the models, snapshots and exposures that read each dbt node."""
    tested: dict[tuple[str, str, str | None], list[Outcome]] = defaultdict(list)
    untested: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for clause in sorted(dict.fromkeys(clauses), key=lambda clause: clause.at):
        if clause.node and clause.status is ClauseStatus.ENFORCED:
            tested[clause.contract, clause.version, clause.node].append(clause)
        else:
            untested[clause.contract, clause.version].append(clause)
    sections: dict[int, list[Section]] = defaultdict(list)
    for contract, table, name, source, node_id, call in subjects:
        label = f"{source}.{name}" if source else name
        own = tested[contract.id, str(contract.version), label]
        rows = list(_rows(own, results.by_node.get(node_id, {}))) if own else []
        rows.sort(key=lambda row: (row.verdict is ResultStatus.UNKNOWN, row.verdict.rank))
        sections[id(contract)].append(Section(table, label, call, rows, _consumers(node_id, name, children)))

    pages: list[Page] = []
    versions: dict[str, list[Page]] = defaultdict(list)
    stems: Counter[str] = Counter()
    for contract in sorted(contracts, key=lambda contract: (contract.id, contract.version)):
        slug = re.sub(r"[^a-z0-9_]+", "-", contract.id.lower())[:80].strip("-")
        stem = f"{slug or 'contract'}-v{contract.version.major}"
        stems[stem] += 1
        path = f"{PAGES}/{stem}{f'-{stems[stem]}' if stems[stem] > 1 else ''}.html"
        rest = untested[contract.id, str(contract.version)]
        pages.append(Page(contract, path, sections[id(contract)], rest, versions[contract.id]))
        versions[contract.id].append(pages[-1])
    return pages


def _rows(outcomes: Sequence[Outcome], found: Mapping[str, Series]) -> Iterator[Row]:
    wording = {outcome.id: promise_text(outcome.clause) for outcome in outcomes}
    # Built-in and hand-written checks count too, unless a later test of the columns ran without them.
    tested = [series.last.at for id_, series in found.items() if id_.endswith(".column")]
    since = max(tested or [series.last.at for series in found.values()], default=None)
    others = [id_ for id_, series in found.items() if id_ == BUILD or (since and series.last.at >= since)]
    build = found[BUILD].last if BUILD in found else None
    for id_ in dict.fromkeys([*wording, *others]):
        series = found.get(id_)
        verdict = series.last.verdict if series else ResultStatus.UNKNOWN
        # An earlier pass says nothing of a build that did not get as far as this check.
        if series and verdict is ResultStatus.PASS and build and build.verdict is not ResultStatus.PASS:
            verdict = ResultStatus.UNKNOWN if series.last.at < build.at else verdict
        promise = wording.get(id_) or BUILT_IN.get(id_) or (series.promised if series else None)
        yield Row(id_, verdict, promise or "", series)


def _consumers(node_id: str, name: str, children: Mapping[str, Sequence[ManifestNode]]) -> list[Consumer]:
    """Whatever reads the node itself, and the exposures anywhere below it."""
    consumers, seen = [], {node_id}
    waiting: list[tuple[ManifestNode, str | None]] = [(child, None) for child in children.get(node_id, ())]
    for node, through in waiting:
        if node.unique_id in seen:
            continue
        seen.add(node.unique_id)
        if through is None or node.kind == "exposure":
            pin = next((ref.version for ref in node.refs if ref.name == name), None)
            consumers.append(Consumer(node, through, pin))
        waiting += [(child, through or node.name) for child in children.get(node.unique_id, ())]
    return consumers
