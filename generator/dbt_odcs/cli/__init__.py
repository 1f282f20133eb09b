"""The command line. Each command is the `command` of the module with its name."""

import gc
from importlib import import_module

import click

from dbt_odcs import __version__

_COMMANDS = (
    "init",
    "generate",
    "lint",
    "explain",
    "schema",
    "diff",
    "check",
    "expect",
    "bump",
    "promote",
    "adopt",
    "sync",
    "suggest",
    "eject",
    "migrate",
    "export",
    "report",
    "notify",
    "metrics",
)


class _LazyGroup(click.Group):
    """Imports only the command that runs, so that a pre-commit hook starts fast."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _COMMANDS else None


def _load(name: str) -> click.Command:
    command: click.Command = import_module(f"dbt_odcs.cli.{name}").command
    return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="dbt-odcs")
def cli() -> None:
    """Enforce ODCS data contracts with dbt.

    Exit codes: 0 fine, 1 findings, 2 could not do the job.
    """


def main() -> None:
    _collect_garbage_rarely()
    cli(prog_name="dbt-odcs")


def generate_main() -> None:
    _collect_garbage_rarely()
    _load("generate")(prog_name="generate-dbt")


def _collect_garbage_rarely() -> None:
    """A run builds many long-lived objects and few cycles, so the default collections only cost time."""
    gc.set_threshold(200_000, 100, 100)
