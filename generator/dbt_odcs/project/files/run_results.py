"""Reads the results that dbt left in its target folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics
from dbt_odcs.model.manifest import Manifest, ManifestNode
from dbt_odcs.project.files.package_copy import package_folder
from dbt_odcs.project.files.root import Project
from dbt_odcs.report.latest_run import Artifacts
from dbt_odcs.report.results import Results, read_history, utc
from dbt_odcs.report.wording import minute

# Where dbt puts what the package's on-run-end hooks write. It is JSON, whatever dbt calls it.
HISTORY_FILE = "run/dbt_odcs/dbt_project.yml/hooks/dbt_odcs-on-run-end-0.sql"
WHOLE_HISTORY_FILE = "run/dbt_odcs/dbt_project.yml/hooks/dbt_odcs-on-run-end-1.sql"
_ARGUMENTS_FILE = "run/dbt_odcs/dbt_project.yml/hooks/dbt_odcs-on-run-end-2.sql"  # only dbt v2 needs and writes it
_ARTIFACTS = ("run_results.json", "sources.json")
_RESULTS_MODEL = "model.dbt_odcs.odcs_results"


def read_results(project: Project, target: Path, manifest: Manifest | None, diagnostics: Diagnostics) -> Results:
    results, recorded_run = Results(), None
    # With history off now, a file left by another target would mix two warehouses.
    if (target / HISTORY_FILE).is_file() and (manifest is None or _RESULTS_MODEL in manifest.nodes):
        recorded_run = _read_history(target, results, diagnostics)
    if manifest:
        run, freshness = (_unrecorded(target / name, recorded_run, results) for name in _ARTIFACTS)
        if run or freshness:
            artifacts = Artifacts(
                package_folder(), manifest, project.config.get("vars") or {}, partial(_files_of, target)
            )
            with _reading(target / _ARTIFACTS[0 if run else 1]):
                if run:
                    run["args"] |= _more_arguments(target, run["metadata"]["invocation_id"])
                artifacts.add_results(results, run, freshness)
    return results


def _unrecorded(file: Path, recorded_run: str | None, results: Results) -> dict[str, Any] | None:
    """One of dbt's artifacts, if its run came after the last one that history recorded."""
    if not file.is_file():
        return None
    with _reading(file):
        run: dict[str, Any] = json.loads(file.read_bytes())
        is_later = results.copied_at is None or utc(run["metadata"]["generated_at"]) > results.copied_at
        return run if is_later and run["metadata"]["invocation_id"] != recorded_run else None


def _read_history(target: Path, results: Results, diagnostics: Diagnostics) -> str:
    """Reads the whole copy of the history, and then the last run's copy on top. Returns that run's id."""
    with _reading(target / HISTORY_FILE):
        recent = json.loads((target / HISTORY_FILE).read_bytes())
        missing_until = recent.get("since")
    if missing_until and (target / WHOLE_HISTORY_FILE).is_file():
        with _reading(target / WHOLE_HISTORY_FILE):
            whole = json.loads((target / WHOLE_HISTORY_FILE).read_bytes())
            if (whole["target"], whole["schema"]) == (recent["target"], recent["schema"]):
                read_history(whole, results)
                missing_until = missing_until if utc(whole["until"]) < utc(missing_until) else None
    with _reading(target / HISTORY_FILE):
        read_history(recent, results)
    if missing_until:
        message = (
            f"{label(target)} may lack results up to {minute(utc(missing_until))}, as small runs copy only the newest"
        )
        hint = "Run `dbt run --select odcs_results` to fetch them all."
        diagnostics.warn(NOWHERE, "partial-history", message, hint)
    return str(recent["invocation_id"])


def _more_arguments(target: Path, invocation: str) -> dict[str, object]:
    if not (file := target / _ARGUMENTS_FILE).is_file():
        return {}
    with _reading(file):
        written = json.loads(file.read_bytes())
        return dict(written["args"]) if written["invocation_id"] == invocation else {}


def label(target: Path) -> str:
    return f"{target.parent.name}/{target.name}/"


def _files_of(target: Path, node: ManifestNode) -> list[str]:
    if node.kind == "test":
        file = target / "compiled" / node.package / node.path
        of_v2 = target / "compiled" / node.package / target.name / "generic_tests" / node.raw["path"]
        files = [file / node.raw["path"], of_v2] if node.raw.get("test_metadata") else [file]
    else:
        file = target / "run" / node.package / node.path
        files = [file, *file.with_suffix("").glob(f"*{file.suffix}")]  # microbatches have a folder of the model's name
    return [each.read_text(encoding="utf-8") for each in files if each.is_file()]


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = error if isinstance(error, ValueError) else "it is not what dbt writes there"
        message, hint = f"{file} cannot be read: {cause}", "Delete it, or run `dbt build` again."
        raise CannotProceed.because(NOWHERE, "unreadable-results", message, hint) from None
