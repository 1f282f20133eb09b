"""Checks contracts against the standard and against good practice."""

from collections.abc import Sequence
from dataclasses import replace

from dbt_odcs.diagnostics import Diagnostic, Severity
from dbt_odcs.odcs.lint import findings
from dbt_odcs.odcs.lint.standard import check_standard
from dbt_odcs.odcs.load import Loaded


def strictly(read: Sequence[Diagnostic], contracts: Sequence[Loaded]) -> list[Diagnostic]:
    """Joins the reader's findings with those of the standard's schema, so that each fault is listed once."""
    faults: list[Diagnostic] = []
    for loaded in contracts:
        found = check_standard(loaded.original)
        if found and loaded.document is not loaded.original:
            # One command fixes a whole older format, so its many faults are not listed.
            older = (each for each in read if each.rule == findings.OLDER_FORMAT.id)
            found = [replace(each, severity=Severity.ERROR) for each in older if each.at.path == loaded.contract.path]
        faults += found
    said = {diagnostic.at: diagnostic for diagnostic in read if diagnostic.rule != findings.MISSING_KEY.id}
    kept = dict.fromkeys(read)
    for fault in faults:
        earlier = said.get(fault.at) if fault.rule != findings.MISSING_KEY.id else None
        if earlier is None or earlier.severity is Severity.NOTE:
            kept[fault] = None
        elif earlier.severity is Severity.WARNING:
            kept.pop(earlier, None)
            # The reader knows the nearest keyword.
            is_better = earlier.rule == fault.rule and not earlier.hint.startswith("Known names")
            kept[replace(earlier, severity=Severity.ERROR) if is_better else fault] = None
    return list(kept)
