"""The flags that a command hands on to dbt."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from dbt_odcs.project.commands.selection import Selection

_OPTIONS = (
    click.option("--target", "-t", metavar="NAME", help="As for dbt."),
    click.option("--vars", metavar="YAML", help="As for dbt."),
    click.option("--profiles-dir", type=click.Path(path_type=Path, resolve_path=True), help="As for dbt."),
)


def dbt_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def dbt_flags(options: dict[str, Any]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items() if value]


_SELECTING = (
    click.argument("names", nargs=-1, metavar="[MODEL | SOURCE.TABLE | SELECTOR]..."),
    click.option("--select", "-s", multiple=True, metavar="SELECTOR", help="As for dbt."),
    click.option("--exclude", multiple=True, metavar="SELECTOR", help="As for dbt."),
    click.option("--all", "everything", is_flag=True, help="Everything that has a contract."),
    click.option("--defer", is_flag=True, envvar="DBT_DEFER", help="Read a table that is not built from --state."),
    click.option("--state", type=click.Path(path_type=Path, resolve_path=True), envvar="DBT_STATE", help="As for dbt."),
)


def selection_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SELECTING):
        function = option(function)
    return function


def take_selection(options: dict[str, Any]) -> Selection:
    """Takes the values of `selection_options` out of a command's options."""
    names = (*options.pop("names"), *options.pop("select"))
    selection = Selection(names, options.pop("exclude"), options.pop("state"), options.pop("defer"))
    if bool(names) == options.pop("everything"):
        raise click.UsageError("Name the models, or pass --all, but not both.")
    if selection.defer and not selection.state:
        raise click.UsageError("--defer needs --state FOLDER, with the manifest of the target to read from.")
    return selection
