import click

from dbt_odcs.cli.invocation import Invocation, adapter_option, dry_run_option, subcommand
from dbt_odcs.project.commands.init import needs_copy, with_package, with_settings
from dbt_odcs.project.commands.init_ci import pip_url, with_hooks, with_workflow
from dbt_odcs.project.files.package_copy import COPY, plan_copy
from dbt_odcs.project.files.writer import plan_edits


@subcommand("init")
@click.option("--package", metavar="FOLDER|URL", help="The dbt package, if not where this program was installed from.")
@click.option("--revision", metavar="REF", help="The tag or commit, with a git URL as --package.")
@click.option("--pre-commit", is_flag=True, help="Also add the pre-commit hooks.")
@click.option("--github-actions", is_flag=True, help="Also write a workflow that checks pull requests.")
@adapter_option
@dry_run_option
def command(
    run: Invocation,
    package: str | None,
    revision: str | None,
    pre_commit: bool,
    github_actions: bool,
    adapters: tuple[str, ...],
    dry_run: bool,
) -> None:
    """Add the dbt package and its settings to a dbt project.

    What the project has already stays as it is, so it is safe to run again.
    """
    if revision and not package:
        raise click.UsageError("--revision goes with --package URL.")
    project = run.project()
    entry, edited = with_package(project, package, revision)
    edited[project.vars_file] = with_settings(project, adapters, run.diagnostics)
    edited |= with_hooks(project) if pre_commit else {}
    edited |= with_workflow(project, entry) if github_actions else {}
    changes = plan_edits(project.root, edited)
    copied = plan_copy(project.root) if needs_copy(entry, project.root) else []
    written = run.write_or_show(changes, dry_run, unlisted=copied)
    if copied:
        run.say(f"{'Copied' if written else 'Would copy'} the dbt package to {COPY}. Commit it with the rest.")
    if not (changes or copied):
        run.say("Nothing to change.")
    elif written:
        if github_actions and not pip_url(entry):
            run.say("For the workflow, set the repository variable DBT_ODCS_URL to git+URL@REF of dbt-odcs.")
        run.say("Next: dbt deps && dbt build, then dbt-odcs adopt MODEL")
