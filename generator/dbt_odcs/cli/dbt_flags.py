"""The flags that a command hands on to dbt."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

_OPTIONS = (
    click.option("--target", metavar="NAME", help="As for dbt."),
    click.option("--vars", metavar="YAML", help="As for dbt."),
    click.option("--profiles-dir", type=click.Path(path_type=Path, resolve_path=True), help="As for dbt."),
)


def dbt_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def dbt_flags(options: dict[str, Any]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items() if value]
