"""Writes reviews for a pull-request comment or a changelog."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from dbt_odcs.changes.output import describe
from dbt_odcs.changes.review import Comparison, Finding
from dbt_odcs.changes.rulebook import Bump
from dbt_odcs.diagnostics import Diagnostic, Location

_SECTIONS = ("To fix", "Breaking changes", "Weakened enforcement", "Waived", "Other changes")


def code(text: str) -> str:
    """A code span, in which no link, tag, mention or emphasis takes effect."""
    text = " ".join(text.split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def as_markdown(
    comparison: Comparison, others: Sequence[Diagnostic], locate: Callable[[Location], Location]
) -> Iterator[str]:
    yield "## Data contract changes"
    yield from _list("New waivers and tolerances", (describe.exception_line(x, code) for x in comparison.exceptions))
    for title, pending in (("Broken expectations", False), ("Pending expectations", True)):
        shortfalls = (each for each in comparison.shortfalls if each.pending is pending)
        yield from _list(title, (describe.shortfall_line(each, code) for each in shortfalls))
    yield from _list("The project", (_item(finding, locate) for finding in comparison.of_project))
    if not comparison.findings:
        yield from ("", "No changes.")
    for review in comparison.reviews:
        yield from ("", f"### {describe.headline(review, code)}")
        for title in _SECTIONS:
            findings = (finding for finding in review.findings if _section(finding) == title)
            yield from _list(title, (_item(finding, locate) for finding in findings))
        yield from _list("Who is affected", (describe.consumer_line(each, code) for each in review.consumers))
        if review.unaffected:
            yield from ("", describe.unaffected_line(review, code))
    notes = (f"{note.severity.value} {code(note.rule)}: {code(f'{note.message}. {note.hint}')}" for note in others)
    yield from _list("Also", notes)


def _section(finding: Finding) -> str:
    if finding.waiver:
        return "Waived"
    if finding.warns:
        return "Weakened enforcement"
    if finding.change.rule.fails:
        return "To fix" if finding.fails else "Other changes"
    return "Breaking changes" if finding.needs is Bump.MAJOR else "Other changes"


def _item(finding: Finding, locate: Callable[[Location], Location]) -> str:
    at = locate(finding.change.at)
    text = "; ".join(filter(None, [describe.what_changed(finding, code), describe.consequence(finding, code)]))
    remedy = f" {describe.remedy(finding)}" if finding.fails or finding.warns else ""
    return f"{text}.{remedy} ({code(finding.change.rule.id)} at {code(f'{at.path}:{at.line}')})"


def _list(title: str, items: Iterable[str]) -> list[str]:
    lines = [f"- {item}" for item in items]
    return ["", f"**{title}**", "", *lines] if lines else []
