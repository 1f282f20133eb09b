"""Prints diagnostics and results as text, JSON or GitHub annotations."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from dbt_odcs.diagnostics import NOWHERE, Diagnostic, Location, Severity

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_MOST_UNGROUPED, _EXAMPLES = 5, 3
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def inert(text: str) -> str:
    """One line that neither a terminal nor a CI runner takes for a command."""
    text = _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return re.sub(r"^(\s*):(?=:)", r"\1\\:", text).replace("##[", "##\\[").replace("##vso[", "##vso\\[")


def from_here(at: Location, base: Path) -> Location:
    """With a path that opens from the working directory."""
    return at._replace(path=Path(os.path.relpath(base / at.path)).as_posix()) if at.path else at


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return sorted(dict.fromkeys(diagnostics), key=lambda diagnostic: diagnostic.at)


def grouped(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """A rule with many warnings keeps its first few, and one line counts the rest. Errors are all kept."""
    by_rule: dict[str, list[Diagnostic]] = defaultdict(list)
    for each in diagnostics:
        by_rule[each.rule] += [each] * (each.severity is Severity.WARNING)
    many = {rule: found for rule, found in by_rule.items() if len(found) > _MOST_UNGROUPED}
    shown = [each for each in diagnostics if each.rule not in many or each.severity is not Severity.WARNING]
    for rule, found in many.items():
        rest, files = found[_EXAMPLES:], len({each.at.path for each in found[_EXAMPLES:]})
        message = f"{len(rest)} more like these, in {files} file{'s' * (files != 1)}"
        hint = f"{found[0].hint} `--all` lists each one, and `--disable {rule}` turns the rule off.".strip()
        shown += [replace(each, hint="") for each in found[:_EXAMPLES]]
        shown.append(Diagnostic(NOWHERE, Severity.WARNING, rule, message, hint))
    return shown


def as_text(diagnostic: Diagnostic, base: Path) -> str:
    place = f"{inert(str(from_here(diagnostic.at, base)))}: " if diagnostic.at.path else ""
    label = click.style(f"{diagnostic.severity.value}[{diagnostic.rule}]", fg=_COLOURS[diagnostic.severity], bold=True)
    hint = f"\n  hint: {inert(diagnostic.hint)}" if diagnostic.hint else ""
    return f"{place}{label} {inert(diagnostic.message)}{hint}"


def as_json(diagnostic: Diagnostic, base: Path) -> dict[str, Any]:
    return {
        **from_here(diagnostic.at, base)._asdict(),
        "severity": diagnostic.severity.value,
        "rule": diagnostic.rule,
        "message": diagnostic.message,
        "hint": diagnostic.hint,
    }


def as_annotation(diagnostic: Diagnostic, base: Path) -> str:
    at = from_here(diagnostic.at, Path(base))
    # GitHub wants paths from the top of the checkout, wherever the step runs.
    if at.path and (workspace := os.environ.get("GITHUB_WORKSPACE")):
        at = at._replace(path=Path(os.path.relpath(at.path, workspace)).as_posix())
    properties = {"file": at.path, "line": at.line, "col": at.column, "title": diagnostic.rule}
    listed = ",".join(
        f"{key}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
        if value
    )
    message = "\n".join(filter(None, [diagnostic.message, diagnostic.hint]))
    return f"::{_GITHUB_LEVELS[diagnostic.severity]} {listed}::{_escape(message)}"


def _escape(text: str) -> str:
    return inert(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
