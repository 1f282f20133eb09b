"""`dbt-odcs report`: the catalog and status site."""

from pathlib import Path

import click

from dbt_odcs.changes.impact import Graph
from dbt_odcs.cli.invocation import Invocation, adapter_option, subcommand
from dbt_odcs.dbt.text import call_of
from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.project.generation import plan_generation
from dbt_odcs.project.manifests import read_manifest
from dbt_odcs.project.results import read_results
from dbt_odcs.project.site import write_site
from dbt_odcs.report.pages import Subject, contract_pages
from dbt_odcs.report.site import render_site

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.option("--out", required=True, type=_FOLDER, help="The folder to write the site into.")
@click.option(
    "--consumer",
    "consumers",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A downstream project's manifest.json.",
)
@click.option("--target-path", type=_FOLDER, envvar="DBT_TARGET_PATH", help="dbt's target folder, from the project.")
@adapter_option
def report(
    run: Invocation, out: Path, consumers: tuple[Path, ...], target_path: Path | None, adapters: tuple[str, ...]
) -> None:
    """Write the catalog and status site, from the contracts and the results that dbt left."""
    project = run.project()
    target = project.root / (target_path or project.paths("target-path", "target")[0])
    own = read_manifest(target / "manifest.json") if (target / "manifest.json").is_file() else None
    # The site shows what is not enforced; the other warnings are for `generate` to give.
    contracts, plan, _ = plan_generation(project, adapters, Diagnostics())
    results = read_results(target, own, plan.clauses, run.diagnostics)
    graph = Graph(project.name, [*filter(None, [own]), *map(read_manifest, consumers)])
    subjects = [
        Subject(node.contract, node.table, node.name, node.source, node.unique_id(project.name), call_of(node.ref))
        for node in plan.nodes
    ]
    pages = contract_pages(contracts, subjects, plan.clauses, results, graph.children)
    write_site(out, render_site(project.name, pages, results))
    run.data["index"] = (out / "index.html").as_posix()
    run.data["contracts"] = [
        {"id": page.contract.id, "version": str(page.contract.version), "status": page.status, "page": page.path}
        for page in pages
    ]
    run.say(f"Wrote the report of {len(pages)} contract{'' if len(pages) == 1 else 's'} to {out / 'index.html'}")


command = subcommand("report")(report)
