"""The options with which `report`, `notify` and `metrics` choose where dbt's results come from."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from dbt_odcs.cli.dbt_flags import dbt_flags, dbt_options
from dbt_odcs.cli.invocation import target_path_option
from dbt_odcs.project.commands.status import ResultsSource

_FROM_WAREHOUSE = click.option(
    "--from-warehouse", is_flag=True, help="Read the history table through your dbt, in place of its target folder."
)


def results_options(function: Callable[..., None]) -> Callable[..., None]:
    return _FROM_WAREHOUSE(dbt_options(target_path_option(function)))


def results_source(from_warehouse: bool, target_path: Path | None, **for_dbt: Any) -> ResultsSource:
    flags = dbt_flags(for_dbt)
    if flags and not from_warehouse:
        raise click.UsageError(f"{flags[0].partition('=')[0]} is passed to dbt, which only --from-warehouse runs.")
    return ResultsSource(target_path, flags if from_warehouse else None)
