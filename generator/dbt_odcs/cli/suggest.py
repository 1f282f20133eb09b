import json
from typing import Any

import click

from dbt_odcs.cli.dbt_flags import dbt_flags, dbt_options, selection_options, take_selection
from dbt_odcs.cli.invocation import Invocation, adapter_option, subcommand
from dbt_odcs.cli.sync import write_release
from dbt_odcs.project.commands.suggest import add_clauses, suggest_clauses
from dbt_odcs.project.commands.versioning.release import Release
from dbt_odcs.project.commands.versioning.revision import Revision
from dbt_odcs.project.dbt_runs.warehouse import Warehouse
from dbt_odcs.suggest.profile import KINDS, Suggestion

_WORDING = {"completeness": "at least {}% complete", "latency": "at most {}d old", "relationship": "points at {}"}


@subcommand("suggest")
@selection_options
@click.option("--write", is_flag=True, help="Add the clauses to the contract, raise its version and generate.")
@click.option("--only", multiple=True, type=click.Choice(KINDS), help="A kind of clause; repeat it for several.")
@adapter_option
@dbt_options
def command(run: Invocation, write: bool, only: tuple[str, ...], adapters: tuple[str, ...], **for_dbt: Any) -> None:
    """Propose clauses from a table's data, each with its evidence.

    Runs your dbt, which reads the table. No value of a sensitive column is fetched.
    """
    selection, project = take_selection(for_dbt), run.project()
    revision = Revision(project, adapters, run.diagnostics)
    suggested = suggest_clauses(revision, Warehouse(project, dbt_flags(for_dbt)), selection, only, _show_progress)
    run.data["suggestions"] = [
        {"node": str(node.ref), **each._asdict()} for node, found in suggested.items() for each in found
    ]
    for node, found in suggested.items():
        run.say(f"{node.ref}:" if found else f"{node.ref}: nothing to suggest")
        width = max((len(", ".join(each.columns)) for each in found), default=0)
        for each in found:
            run.say(f"  {', '.join(each.columns):{width}}  {_promise(each)} ({each.evidence})")
    if write:
        release = Release(revision)
        add_clauses(release, suggested)
        write_release(run, release, dry_run=False)
    elif any(suggested.values()):
        run.say("--write adds these to the contract.")


def _show_progress(done: int, total: int) -> None:
    click.echo(f"Profiled {done} of {total} tables", err=True)


def _promise(suggestion: Suggestion) -> str:
    _, keyword, value, _ = suggestion
    if value is True:
        return keyword
    shown = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
    return _WORDING.get(keyword, f"{keyword} {{}}").format(shown)
