"""The figures at the top of the index: coverage, incidents, time to recovery and freshness, in all and by owner."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from dbt_odcs.report.health import Covered, ProjectHealth
from dbt_odcs.report.history import Budget, Incident
from dbt_odcs.report.pages import Page


@dataclass(slots=True)
class Figures:
    models: list[Covered] = field(default_factory=list)  # that should have a contract
    incidents: list[Incident] = field(default_factory=list)
    freshness: list[Budget] = field(default_factory=list)

    @property
    def uncovered(self) -> list[str]:
        return sorted({each.name for each in self.models if not each.has_contract})

    @property
    def covered(self) -> int:
        return sum(each.has_contract for each in self.models)

    @property
    def coverage_percent(self) -> float | None:
        return 100 * self.covered / len(self.models) if self.models else None

    @property
    def open(self) -> int:
        return sum(each.ended_at is None for each in self.incidents)

    @property
    def reached_readers(self) -> int:
        return sum(each.reached_readers_at is not None for each in self.incidents)

    @property
    def recovery_seconds(self) -> float | None:
        """The median of the incidents that have ended."""
        lengths = [(each.ended_at - each.started_at).total_seconds() for each in self.incidents if each.ended_at]
        return median(lengths) if lengths else None

    @property
    def freshness_percent(self) -> float | None:
        checks, breaches = sum(each.checks for each in self.freshness), sum(each.breaches for each in self.freshness)
        return 100 * (checks - breaches) / checks if checks else None


def overview(projects: Sequence[ProjectHealth], pages: Sequence[Page]) -> tuple[Figures, list[tuple[str, Figures]]]:
    """The figures of all, and those of each owner. The name is empty for what has no owner, which comes last."""
    total, by_owner = Figures(), defaultdict[str, Figures](Figures)
    for model in (model for project in projects for model in project.coverage or ()):
        for figures in (total, by_owner[model.owner or ""]):
            figures.models.append(model)
    for page in (page for page in pages if page.of.project and page.badge != "retired"):
        outages, clauses = page.outages, page.health.clauses
        for figures in (total, by_owner[page.contract.owner.name if page.contract.owner else ""]):
            figures.incidents += outages
            figures.freshness += (each.budget for each in clauses if each.budget and each.kind == "freshness")
    return total, sorted(by_owner.items(), key=lambda each: (not each[0], each[0].lower()))
