"""What all commands share: options, reporting and exit codes."""

import functools
import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from dbt_odcs.cli import output
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics, Severity
from dbt_odcs.project.files.root import Project, find_project, open_project
from dbt_odcs.project.files.writer import FileChange, apply_changes

FORMATS = ("text", "json", "github")
FINE, FINDINGS, COULD_NOT = 0, 1, 2
_PAST_TENSE = {"create": "Created", "update": "Updated", "remove": "Removed"}

adapter_option = click.option(
    "--adapter", "adapters", multiple=True, metavar="NAME", help="A warehouse to write for; repeat it for several."
)
consumer_option = click.option(
    "--consumer",
    "consumers",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A downstream project's manifest.json.",
)
target_path_option = click.option(
    "--target-path",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="DBT_TARGET_PATH",
    help="dbt's target folder, from the project.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Print the difference and write nothing.")


@dataclass(slots=True)
class Invocation:
    """One run of a command. The command adds its results; they are printed when it returns."""

    project_dir: Path | None
    strict: bool
    format: str
    base: Path  # what the paths in locations are relative to
    diagnostics: Diagnostics = field(default_factory=Diagnostics)
    lines: list[str] = field(default_factory=list)  # the result, for every format but JSON
    data: dict[str, Any] = field(default_factory=dict)  # the result as JSON
    found_something: bool = False  # exit 1, even with no error among the diagnostics
    diagnostics_are_the_result: bool = False
    groups_warnings: bool = False  # in text, a rule that warns many times is shown once

    def project(self) -> Project:
        project = open_project(self.project_dir)
        self.base = project.root
        return project

    def optional_project(self) -> Project | None:
        project = open_project(self.project_dir) if self.project_dir else find_project(None)
        self.base = project.root if project else self.base
        return project

    def say(self, text: str) -> None:
        self.lines += map(output.inert, text.split("\n"))

    def report_changes(self, changes: Sequence[FileChange], *, written: bool) -> None:
        """Names the files that were written, or shows how they would change."""
        self.data["files"] = [{"path": change.path, "action": change.action} for change in changes]
        self.data["written"] = written
        for change in changes:
            self.say(f"{_PAST_TENSE[change.action]} {change.path}" if written else change.difference())

    def write_or_show(self, changes: Sequence[FileChange], dry_run: bool, unlisted: Sequence[FileChange] = ()) -> bool:
        """Edits a user's files, unless this is a dry run or `--strict` met a warning. Says whether it did.

        The `unlisted` changes are made with the others, and the caller reports them.
        """
        writes = not (dry_run or self.fails)
        if writes:
            apply_changes(self.base, [*changes, *unlisted])
        self.report_changes(changes, written=writes)
        return writes

    @property
    def fails(self) -> bool:
        warned = self.strict and self.diagnostics.has(Severity.WARNING)
        return self.found_something or warned or self.diagnostics.has(Severity.ERROR)

    def flush(self) -> None:
        diagnostics = output.in_order(self.diagnostics)
        if self.format == "json":
            listed = [output.as_json(diagnostic, self.base) for diagnostic in diagnostics]
            click.echo(json.dumps({**self.data, "diagnostics": listed}, indent=2, default=str))
            return
        is_annotation = self.format == "github"
        for diagnostic in output.grouped(diagnostics) if self.groups_warnings and not is_annotation else diagnostics:
            text = (output.as_annotation if is_annotation else output.as_text)(diagnostic, self.base)
            click.echo(text, err=not (is_annotation or self.diagnostics_are_the_result))
        if self.lines:
            click.echo("\n".join(self.lines))


def subcommand(name: str, formats: Sequence[str] = FORMATS) -> Callable[[Callable[..., None]], click.Command]:
    """Makes a command of a function that takes an Invocation, then its own options."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def run(project_dir: Path | None, strict: bool, format_: str, **options: Any) -> None:
            invocation = Invocation(project_dir, strict, format_, project_dir or Path.cwd())
            code = _exit_code(function, invocation, options)
            invocation.flush()
            sys.exit(code)

        command = click.command(name, context_settings={"help_option_names": ["-h", "--help"]})(run)
        command.params += [
            click.Option(["--project-dir"], type=click.Path(file_okay=False, path_type=Path), help="The dbt project."),
            click.Option(["--strict"], is_flag=True, help="Fail on warnings too."),
            click.Option(["--format", "format_"], type=click.Choice(formats), default="text", help="Output format."),
        ]
        return command

    return decorate


def _exit_code(function: Callable[..., None], invocation: Invocation, options: dict[str, Any]) -> int:
    try:
        function(invocation, **options)
    except CannotProceed as failure:
        invocation.diagnostics.extend(failure.diagnostics)
    except OSError as error:
        invocation.diagnostics.error(NOWHERE, "file-error", f"{error.strerror or error}: {error.filename or ''}")
    except click.ClickException:
        raise
    except Exception as error:
        if os.environ.get("DBT_ODCS_DEBUG"):
            raise
        hint = "This is a bug in dbt-odcs. Set DBT_ODCS_DEBUG=1 to see the traceback."
        invocation.diagnostics.error(NOWHERE, "internal-error", f"{type(error).__name__}: {error}", hint)
    else:
        return FINDINGS if invocation.fails else FINE
    return COULD_NOT
