"""Reads the results that dbt left in its target folder."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dbt_odcs.clauses.outcome import Outcome
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics
from dbt_odcs.model.manifest import Manifest
from dbt_odcs.report.latest_run import checked_data, read_run
from dbt_odcs.report.results import Results, read_history

# Where dbt puts what the package's on-run-end hook writes. It is JSON, whatever dbt calls it.
HISTORY_FILE = "run/dbt_odcs/dbt_project.yml/hooks/dbt_odcs-on-run-end-0.sql"
_RESULTS_MODEL = "model.dbt_odcs.odcs_results"


def read_results(
    target: Path, manifest: Manifest | None, clauses: Sequence[Outcome], diagnostics: Diagnostics
) -> Results:
    results, recorded_run = Results(), None
    history_file, run_file = target / HISTORY_FILE, target / "run_results.json"
    # With history off now, a file left by another target would mix two warehouses.
    if history_file.is_file() and (manifest is None or _RESULTS_MODEL in manifest.nodes):
        with _reading(history_file):
            history = json.loads(history_file.read_bytes())
            results, recorded_run = read_history(history), history["invocation_id"]
    if manifest and run_file.is_file():
        by_test = defaultdict(list)
        for clause in clauses:
            by_test[clause.test or ""].append(clause.id)
        with _reading(run_file):
            run = json.loads(run_file.read_bytes())
            if run["metadata"]["invocation_id"] != recorded_run and checked_data(run):
                results.extend(read_run(run, manifest, by_test))
    if not results.by_node:
        message = f"There are no results of a build or a test in {target.name}/, so the report has no verdicts"
        hint = "Run `dbt build` first. Without `history: true`, other dbt commands overwrite its results."
        diagnostics.warn(NOWHERE, "no-results", message, hint)
    return results


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = error if isinstance(error, ValueError) else "it is not what dbt writes there"
        message, hint = f"{file} cannot be read: {cause}", "Delete it, or run `dbt build` again."
        raise CannotProceed.because(NOWHERE, "unreadable-results", message, hint) from None
