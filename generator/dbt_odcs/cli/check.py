"""`dbt-odcs check`: checks a file or a database against a contract, with no dbt project."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from dbt_odcs.cli import output
from dbt_odcs.cli.invocation import Invocation, consumer_option, subcommand
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostic, Diagnostics, Severity, suggest
from dbt_odcs.model import Contract, Settings, Table
from dbt_odcs.project.commands.check.results import Result
from dbt_odcs.project.commands.check.steps import Checked, check_database, check_files
from dbt_odcs.project.files.contracts import contract_files, load_files

_PATH = click.Path(path_type=Path)
_LONGEST_CELL = 40


@subcommand("check")
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path), metavar="CONTRACT")
@click.argument("more_files", nargs=-1, metavar="")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A CSV, Parquet or JSON file, or a glob of them.")
@click.option("--database-env", metavar="NAME", help="The environment variable that holds a Postgres URL.")
@click.option("--schema-only", is_flag=True, help="Check the columns, types and constraints, and read no row.")
@click.option("--object", "name", metavar="NAME", help="The object to check, where the contract has several.")
@click.option("--expectations", "expected", multiple=True, type=_PATH, help="A file or folder of consumers' needs.")
@consumer_option
def command(
    run: Invocation,
    path: Path,
    more_files: tuple[str, ...],  # what the shell or pre-commit puts after the first
    files: tuple[str, ...],
    database_env: str | None,
    schema_only: bool,
    name: str | None,
    expected: tuple[Path, ...],
    consumers: tuple[Path, ...],
) -> None:
    """Check files or a Postgres database against a contract. It needs no dbt project, and writes nothing."""
    if bool(files) == bool(database_env) or (more_files and not files):
        raise click.UsageError("Give one contract, and either --file PATH or --database-env NAME.")
    if schema_only and files:
        raise click.UsageError("--schema-only goes with --database-env.")
    project = run.optional_project()
    settings = project.settings if project else Settings()
    contract, tables = _choose(run, path, name, takes_one=bool(files))
    if database_env:
        checked = check_database(contract, tables, database_env, not schema_only, settings, run.diagnostics)
    else:
        checked = check_files(contract, tables[0], [*files, *more_files], settings, run.diagnostics)
    _report(run, contract, checked)
    if expected or consumers:
        _report_affected(run, contract, [each for each in checked.results if each.is_breach], expected, consumers)
    _summarize(run, contract, checked)


def _choose(run: Invocation, path: Path, name: str | None, takes_one: bool) -> tuple[Contract, list[Table]]:
    found = Diagnostics()
    contracts = [each.contract for each in load_files(contract_files([path], found), run.base, found)]
    run.diagnostics.extend(each for each in found if each.severity is not Severity.NOTE)
    run.diagnostics.stop_on_errors()
    objects = [(contract, table) for contract in contracts for table in contract.tables if table.columns]
    if not objects:
        message = f"{path} has no data contract with an object that has properties"
        raise CannotProceed.because(NOWHERE, "not-a-contract", message, "Check the path.")
    chosen = [each for each in objects if name in (None, each[1].name, each[1].physical_name)]
    names = [table.name for _, table in objects]
    if not chosen:
        message = f"{path} has no object `{name}`"
        raise CannotProceed.because(NOWHERE, "which-object", message, suggest(name or "", names))
    if (takes_one and len(chosen) > 1) or any(contract is not chosen[0][0] for contract, _ in chosen):
        message = f"{path} has several objects: {', '.join(names)}"
        raise CannotProceed.because(NOWHERE, "which-object", message, "Name one with --object NAME.")
    return chosen[0][0], [table for _, table in chosen]


def _report(run: Invocation, contract: Contract, checked: Checked) -> None:
    owner = f" (owner: {contract.owner.name})" if contract.owner else ""
    for result in sorted((each for each in checked.results if each.is_breach), key=lambda each: each.status):
        note = "; warning" * (result.status == "warn")
        line = f"{result.table.name} {contract.version}: {result.message}{owner} [{result.clause}{note}]"
        run.found_something |= result.status == "fail" or run.strict
        if run.format != "text":
            severity = Severity.ERROR if result.status == "fail" else Severity.WARNING
            run.diagnostics.append(Diagnostic(result.at, severity, "contract-breached", line, result.hint))
        run.lines += map(output.inert, [line, *[f"  {result.hint}"] * bool(result.hint), *_table(result.rows)])
    for result in (each for each in checked.results if each.status == "skipped"):
        run.diagnostics.warn(result.at, "not-enforced", f"`{result.clause}` was skipped: {result.message}")
    run.data["results"] = [_as_data(result) for result in checked.results]
    run.data["needs_rows"] = [{"object": table.name, "clause": id_} for table, id_ in checked.needs_rows]
    run.data["rows"] = checked.rows


def _as_data(result: Result) -> dict[str, object]:
    keys = ("clause", "status", "measured", "message", "rows")
    return {"object": result.table.name, **{key: getattr(result, key) for key in keys}}


def _table(rows: Sequence[Mapping[str, str | None]]) -> list[str]:
    lines = (
        [list(rows[0]), *(["null" if cell is None else cell for cell in row.values()] for row in rows)] if rows else []
    )
    cut = [
        [cell if len(cell) <= _LONGEST_CELL else f"{cell[: _LONGEST_CELL - 3]}..." for cell in line] for line in lines
    ]
    widths = [max(map(len, column)) for column in zip(*cut, strict=True)]
    return [f"  | {' | '.join(map(str.ljust, line, widths))}".rstrip() for line in cut]


def _report_affected(
    run: Invocation, contract: Contract, breaches: Sequence[Result], expected: Sequence[Path], consumers: Sequence[Path]
) -> None:
    from dbt_odcs.changes.output.describe import consumer_data, consumer_line  # slow to import
    from dbt_odcs.project.commands.check.affected import affected_consumers, broken_expectations
    from dbt_odcs.project.files.expectations import load_expectations
    from dbt_odcs.project.files.manifests import read_manifest

    expectations = load_expectations(expected, run.base, run.diagnostics)
    run.diagnostics.stop_on_errors()
    broken = [
        (each.name or each.id, each.owner and each.owner.name, ids)
        for each, ids in broken_expectations(contract, breaches, expectations)
    ]
    readers = affected_consumers(contract, breaches, [read_manifest(path) for path in consumers])
    run.data["expectations"] = [{"consumer": name, "owner": owner, "clauses": ids} for name, owner, ids in broken]
    run.data["consumers"] = [consumer_data(each) for each in readers]
    lines = [
        f"expectation of {name}: {f'owner {owner}' if owner else 'no owner'}; relies on {', '.join(ids)}"
        for name, owner, ids in broken
    ]
    lines += [consumer_line(each, str) for each in readers]
    if breaches:
        run.say("Who is affected:" if lines else "None of the given consumers is affected.")
    run.lines += (output.inert(f"  {line}") for line in lines)


def _summarize(run: Invocation, contract: Contract, checked: Checked) -> None:
    if checked.needs_rows:
        several = len({table.name for table, _ in checked.needs_rows}) > 1
        ids = (f"{table.name}.{id_}" if several else id_ for table, id_ in checked.needs_rows)
        run.say(f"Only rows can show these clauses, so they were not checked: {', '.join(ids)}")
    passed, failed, warned = (sum(each.status == s for each in checked.results) for s in ("pass", "fail", "warn"))
    rows = "" if checked.rows is None else f", in {checked.rows:,} row{'s' * (checked.rows != 1)}"
    run.say(f"{contract.id} {contract.version}: {passed} checks passed, {failed} failed, {warned} warned{rows}")
