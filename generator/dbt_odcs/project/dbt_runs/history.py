"""Reads the history table through the user's dbt, for a job that has no target folder."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from dbt_odcs.diagnostics import NOWHERE, CannotProceed
from dbt_odcs.model.manifest import Manifest
from dbt_odcs.project.dbt_runs.warehouse import Warehouse
from dbt_odcs.project.files.manifests import manifest_in
from dbt_odcs.project.files.root import Project
from dbt_odcs.report.results import Results, read_history

_SAME_TARGET = "Give --target a target with the same name and schema as the one that builds."


def fetch_history(project: Project, flags: Sequence[str]) -> tuple[Manifest | None, Results]:
    """An empty history is an error: a job that looks in the wrong place would otherwise never alert anyone."""
    with tempfile.TemporaryDirectory() as folder:
        hint = "Pass the --target, --vars and --profiles-dir that you build with."
        answer = Warehouse(project, flags, Path(folder)).ask("_print_history", hint)
        manifest = manifest_in(Path(folder))
    target = f"the target `{answer['target']}`"
    if not answer["is_on"]:
        message = f"History is off for {target}, so the warehouse has no results to read"
        hint = "Name the target that records them with --target, or set `history: true` under `vars: dbt_odcs:`."
    elif "copy" not in answer:
        message, hint = f"There is no table {answer['table']}", f"Run `dbt build` once. {_SAME_TARGET}"
    elif not answer["copy"]["clauses"]:
        message = f"{answer['table']} has no recent results of {target} with the schema `{answer['schema']}`"
        others = ", ".join(f"`{name}` with the schema `{schema}`" for name, schema in answer["others"])
        hint = f"It has results of {others}. {_SAME_TARGET}" if others else "Run `dbt build` once."
    else:
        results = Results()
        read_history(answer["copy"], results)
        return manifest, results
    raise CannotProceed.because(NOWHERE, "missing-history", message, hint)
