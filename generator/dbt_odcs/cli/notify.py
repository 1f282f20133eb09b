"""`dbt-odcs notify`: tells the owners what began or ended."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from dbt_odcs.alerts.delivery import PATIENCE, Destination, deliver, require_apprise
from dbt_odcs.alerts.routing import watched_by_variable
from dbt_odcs.alerts.state import Message, Recipient
from dbt_odcs.alerts.updates import queue_messages
from dbt_odcs.cli.invocation import Invocation, adapter_option, consumer_option, subcommand
from dbt_odcs.cli.results_options import results_options, results_source
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostic, Location, Severity
from dbt_odcs.model.settings import Route
from dbt_odcs.project.commands.status import read_health
from dbt_odcs.project.files.alert_state import STATE_FILE, locked, read_state, write_state
from dbt_odcs.project.files.manifests import target_folder


@click.option("--dry-run", is_flag=True, help="Print the messages; send and record nothing.")
@click.option(
    "--state",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to keep what was sent, in place of dbt's target folder.",
)
@consumer_option
@results_options
@adapter_option
def notify(
    run: Invocation,
    dry_run: bool,
    state: Path | None,
    consumers: tuple[Path, ...],
    adapters: tuple[str, ...],
    **where: Any,
) -> None:
    """After dbt has run, send an alert for each contract whose incident began or ended."""
    project, source = run.project(), results_source(**where)
    if dry_run and not project.settings.alerts:
        to_all = (Route("ALERTS_URL", None, NOWHERE),)
        project = replace(project, settings=replace(project.settings, alerts=to_all))
    if not project.settings.alerts:
        hint = (
            "Add `alerts: [{url_env: ALERTS_URL}]` under `vars: dbt_odcs:`, with an Apprise address in that variable."
        )
        raise CannotProceed.because(Location(project.vars_file), "no-alerts", "The setting `alerts` is empty", hint)
    if not dry_run:
        require_apprise()
    file = state or target_folder(project, source.target_path) / STATE_FILE
    output = source.read(project, run.diagnostics)
    project_health = read_health(project, run.diagnostics, output, adapters=adapters, consumers=consumers)
    watched = watched_by_variable(project_health, project.settings, run.diagnostics)
    run.data["messages"] = []
    with nullcontext() if dry_run else locked(file):
        recipients = read_state(file)
        is_first = not recipients
        for variable, contracts in watched.items():
            queue_messages(recipients.setdefault(variable, Recipient()), contracts, project_health, project.settings)
        outboxes = {variable: recipients[variable].outbox for variable in watched}
        if not any(message.is_news for outbox in outboxes.values() for message in outbox):
            run.say("Nothing began or ended")
        elif is_first:
            message = (
                f"There is no record of earlier alerts in {os.path.relpath(file)}, so all that is open counts as new"
            )
            hint = "If `dbt clean` or a fresh CI runner loses it, give --state a file that lasts."
            run.diagnostics.note(NOWHERE, "first-alerts", message, hint)
        if dry_run:
            for variable, outbox in outboxes.items():
                _list(run, "Would send", variable, [message for message in outbox if message.is_news])
            return
        write_state(file, recipients)  # first, so that a killed call loses no message
        try:
            destinations = deliver(outboxes, os.environ)
        finally:
            write_state(file, recipients)
    for destination in destinations:
        _list(run, "Sent", destination.name, destination.sent)
        _list(run, "Could not send", destination.name, destination.waiting)
    faults = [_fault(each) for each in destinations if each.waiting or not each.service]
    if any(each.waiting for each in destinations):
        raise CannotProceed(faults)
    run.diagnostics.extend(faults)


def _list(run: Invocation, verb: str, destination: str, messages: Sequence[Message]) -> None:
    for message in messages:
        listed = {"to": destination, "title": message.title, "body": message.body(), "sent": verb == "Sent"}
        run.data["messages"].append(listed)
        run.say(f"{verb} to {destination}: {message.title}" + (f"\n{message.body()}\n" if verb == "Would send" else ""))


def _fault(destination: Destination) -> Diagnostic:
    name, variable, count = destination.name, destination.variable, len(destination.waiting)
    hint = f'`apprise -vv --body test "${variable}"` shows why, and may print the address.'
    if not os.environ.get(variable, "").strip():
        cause, hint = f"The environment variable {variable} is not set", "Put an Apprise address in it."
    elif not destination.service:
        cause = f"Apprise cannot read the address in {name}"
    elif destination.is_silent:
        cause = f"The server of {name} did not answer within {PATIENCE} seconds"
    else:
        cause = f"The server of {name} could not be reached, or refused the message"
    kept = f"; {count} message{'s wait' if count > 1 else ' waits'} for the next call" if count else ""
    return Diagnostic(NOWHERE, Severity.ERROR if count else Severity.WARNING, "not-delivered", cause + kept, hint)


command = subcommand("notify")(notify)
