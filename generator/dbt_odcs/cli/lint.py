"""`dbt-odcs lint`: the standard, and good practice."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

import click

from dbt_odcs.changes.consumers.announced_ends import check_remaining_readers
from dbt_odcs.changes.consumers.impact import Graph
from dbt_odcs.changes.consumers.leaks import check_leaks
from dbt_odcs.cli.invocation import Invocation, consumer_option, subcommand
from dbt_odcs.cli.tolerances import lint_tolerances
from dbt_odcs.diagnostic_ids import READER_WARNINGS
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostic, Diagnostics, Location, Severity, suggest
from dbt_odcs.dialects.patterns import JAVA, InvalidPattern, UnsupportedPattern, translate
from dbt_odcs.model import Settings, has_variable
from dbt_odcs.model.privacy import is_sensitive
from dbt_odcs.odcs.lint import findings, strictly
from dbt_odcs.odcs.lint.consistency import check_consistency
from dbt_odcs.odcs.lint.practice import check_practice, check_public_models, check_references
from dbt_odcs.odcs.references import Catalog
from dbt_odcs.project.files.contracts import contract_files, load_files, paths_of_others, project_contract_files
from dbt_odcs.project.files.dbt_nodes import node_finder
from dbt_odcs.project.files.expectations import expectation_paths, load_expectations
from dbt_odcs.project.files.manifests import own_manifest, read_manifest

_UNREADABLE = ("unreadable-file", "file-encoding", "yaml-syntax", "repeated-key", "input-limit", "damaged-contract")


@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="[PATH]...")
@click.option("--manifest", type=click.Path(path_type=Path), help="The manifest.json, if it is not the one in target/.")
@consumer_option
@click.option("--disable", "disabled", multiple=True, metavar="RULE", help="Turn a rule off; repeat it for several.")
@click.option("--all", "lists_all", is_flag=True, help="List every warning, even of a rule that has many.")
def lint(
    invocation: Invocation,
    paths: tuple[Path, ...],
    manifest: Path | None,
    consumers: tuple[Path, ...],
    disabled: tuple[str, ...],
    lists_all: bool,
) -> None:
    """Check contracts against the standard and against good practice."""
    project = invocation.optional_project() if paths else invocation.project()
    diagnostics = invocation.diagnostics
    invocation.diagnostics_are_the_result, invocation.groups_warnings = True, not lists_all
    of_project = project_contract_files(project, diagnostics) if project else []
    files = contract_files(paths, diagnostics) if paths else of_project
    diagnostics.stop_on_errors()
    read = Diagnostics()
    linted = list(load_files(files, invocation.base, read, expectations=True))
    others = load_files(sorted({*of_project} - {*files}), invocation.base, Diagnostics())
    contracts = [loaded.contract for loaded in (*linted, *others)]
    catalog = Catalog(each for each in contracts if not each.options.expects)
    found = strictly(read, linted)
    is_dbt_node = node_finder(project)
    for contract in contracts[: len(linted)]:
        if not contract.options.expects:  # which lists only what its consumer needs
            found += check_practice(contract)
            found += check_references(contract, catalog, {*files} <= {*of_project}, is_dbt_node)
        found += check_consistency(contract, _pattern_fault)
    unreadable = [each for each in read if each.rule in _UNREADABLE and each.severity is Severity.ERROR]
    if not unreadable:
        own = own_manifest(None if paths else project, manifest)
        found += check_public_models(own, contracts) if own else ()
        settings = project.settings if project else Settings()
        manifests = [*filter(None, [own]), *map(read_manifest, consumers)]
        graph = Graph(own.project if own else project.name if project else None, manifests)
        found += check_leaks(graph, contracts, settings)
        if ending := [contract for contract in contracts[: len(linted)] if contract.element_ends]:
            listed = load_expectations(expectation_paths(project), invocation.base, Diagnostics())
            expectations = list({each.at: each for each in (*contracts, *listed)}.values())
            found += check_remaining_readers(ending, graph, expectations, datetime.now(timezone.utc))
        columns = (column for contract in contracts for table in contract.tables for column in table.columns)
        if not (own or paths) and any(is_sensitive(column, settings) for column in columns):
            message = "Without a manifest, sensitive columns are not followed through this project's SQL"
            found.append(
                Diagnostic(NOWHERE, Severity.NOTE, findings.UNFOLLOWED_SQL.id, message, "Run `dbt compile` first.")
            )
        found += lint_tolerances(project, contracts, read)
    if project and not paths:
        theirs = paths_of_others(project, contracts)
        found = [each for each in found if each.at.path not in theirs]
    off = dict.fromkeys(disabled, NOWHERE)
    if project:
        off |= dict.fromkeys(project.settings.disabled_rules, project.settings.locations.get("disabled_rules", NOWHERE))
    # What stops `generate` cannot be turned off.
    diagnostics += [each for each in read if each.severity is Severity.ERROR]
    diagnostics += [each for each in found if each.rule not in off]
    if problems := [*unreadable, *_unknown_rules(off, {each.rule for each in found})]:
        raise CannotProceed(problems)
    if not linted and paths:
        raise CannotProceed.because(NOWHERE, "no-contracts", "There is no contract to check", "Check the paths.")
    errors, warnings = (sum(each.severity is level for each in {*diagnostics}) for level in list(Severity)[:2])
    invocation.data["contracts"] = len(linted)
    invocation.say(f"Contracts: {len(linted)}, errors: {errors}, warnings: {warnings}")


def _pattern_fault(pattern: str) -> str | None:
    try:
        with suppress(UnsupportedPattern):
            translate(pattern, JAVA)
    except InvalidPattern as error:
        return None if has_variable(pattern) else str(error)
    return None


def _unknown_rules(disabled: Mapping[str, Location], reported: set[str]) -> Iterator[Diagnostic]:
    known = {*findings.RULES, *READER_WARNINGS, *reported}
    for name, at in disabled.items():
        if name not in known:
            yield Diagnostic(
                at, Severity.ERROR, "unknown-rule", f"There is no lint rule `{name}`", suggest(name, known)
            )


command = subcommand("lint")(lint)
