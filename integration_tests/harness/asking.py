"""Runs a command that itself runs dbt, with that dbt forked from the warm one."""

import contextlib
import os
from unittest import mock

from click.testing import CliRunner

from dbt_odcs.cli import cli
from dbt_odcs.project.dbt_runs import warehouse


def ask(project, *arguments, expect=0):
    """What the command printed."""

    def run_dbt(arguments, folder):
        run = project.dbt(*arguments, expect=None)
        return run.code, run.output

    with mock.patch.object(warehouse, "run_dbt", run_dbt), contextlib.ExitStack() as stack:
        stack.callback(os.chdir, os.getcwd())
        os.chdir(project.root)
        done = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert done.exit_code == expect, done.output
    return done.output
