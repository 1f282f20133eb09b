from datetime import datetime, timezone
from pathlib import Path

import click

from dbt_odcs.cli.invocation import Invocation, adapter_option, consumer_option, dry_run_option, subcommand
from dbt_odcs.project.commands.versioning.promote import promote
from dbt_odcs.project.commands.versioning.revision import Revision
from dbt_odcs.project.files.manifests import read_manifest


@click.argument("model")
@consumer_option
@dry_run_option
@adapter_option
def publish_draft(
    run: Invocation, model: str, consumers: tuple[Path, ...], dry_run: bool, adapters: tuple[str, ...]
) -> None:
    """Make MODEL's draft active, and deprecate the old version.

    The old version ends `deprecation_window_days` from today, unless it already has a later date.
    """
    revision = Revision(run.project(), adapters, run.diagnostics)
    version, deprecated = promote(
        revision, model, datetime.now(timezone.utc).date(), list(map(read_manifest, consumers))
    )
    run.data["version"] = version
    run.data["deprecated"] = [{"version": old, "end_date": end.isoformat()} for old, end in deprecated.items()]
    if run.write_or_show(revision.changes(), dry_run):
        run.say(f"{model} {version} is active.")
        for old, end in deprecated.items():
            run.say(f"{model} {old} is deprecated, and ends on {end}.")


command = subcommand("promote")(publish_draft)
