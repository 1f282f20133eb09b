"""`dbt-odcs report`: the catalog and status site."""

from pathlib import Path
from typing import Any

import click

from dbt_odcs.cli.invocation import Invocation, adapter_option, consumer_option, subcommand
from dbt_odcs.cli.results_options import results_options, results_source
from dbt_odcs.project.commands.report_pages import open_listed, read_pages
from dbt_odcs.project.commands.report_site import write_site
from dbt_odcs.project.files.root import PROJECT_FILE
from dbt_odcs.report.pages import Page
from dbt_odcs.report.site import render_site

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="[PATH]...")
@click.option("--out", required=True, type=_FOLDER, help="The folder to write the site into.")
@consumer_option
@results_options
@adapter_option
def report(
    run: Invocation,
    paths: tuple[Path, ...],
    out: Path,
    consumers: tuple[Path, ...],
    adapters: tuple[str, ...],
    **where: Any,
) -> None:
    """Write the catalog and status site, from the contracts and the results that dbt left.

    Each PATH is a dbt project, or a file or folder of contracts. Without one, the site is of this project.
    """
    folders = [path for path in paths if (path / PROJECT_FILE).is_file()]
    given = [run.project()] if run.project_dir or not paths else []
    given += (open_listed(folder, run.base) for folder in folders)
    projects, loose = [*{each.root: each for each in given}.values()], [path for path in paths if path not in folders]
    sources, pages = read_pages(
        projects,
        loose,
        run.diagnostics,
        base=run.base,
        adapters=adapters,
        source=results_source(**where),
        consumers=consumers,
    )
    write_site(out, render_site(sources, pages))
    run.data["index"] = (out / "index.html").as_posix()
    run.data["contracts"] = list(map(_as_data, pages))
    run.say(f"Wrote the report of {len(pages)} contract{'' if len(pages) == 1 else 's'} to {out / 'index.html'}")


def _as_data(page: Page) -> dict[str, Any]:
    health, expects = page.health, page.contract.options.expects
    return {
        "id": page.contract.id,
        "version": str(page.contract.version),
        "status": health.status,
        "page": page.path,
        "project": page.of.project,
        "expects": expects and {"id": expects.id, "version": expects.version},
        "published": health.published,
        "overdue": any(clause.is_overdue for clause in health.clauses),
        "held_rows": health.held_rows,
        "last_attempt": health.attempt and health.attempt.value,
        "since": page.since and page.since.isoformat(),
    }


command = subcommand("report")(report)
