"""Works out what generation would change in a project."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dbt_odcs.dbt.binding.table_names import check_naming_macros
from dbt_odcs.dbt.checks.tolerances import check_tolerances
from dbt_odcs.dbt.plan import Plan, bind_project, plan
from dbt_odcs.dbt.render.expectations import bind_expectations
from dbt_odcs.dbt.syntax.yaml_files import origins_of
from dbt_odcs.dbt.user_project.facts import ProjectFacts, is_dynamic
from dbt_odcs.diagnostics import Diagnostic, Diagnostics, Location, Severity
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import Contract
from dbt_odcs.project.files.contracts import load_project_contracts
from dbt_odcs.project.files.dbt_files import read_facts, unknown_folder
from dbt_odcs.project.files.expectations import own_expectations
from dbt_odcs.project.files.missing_contracts import check_deleted
from dbt_odcs.project.files.package_copy import has_copy, plan_copy
from dbt_odcs.project.files.root import IGNORE_FILE, Project, choose_dialects, supported_dialects
from dbt_odcs.project.files.writer import FileChange, plan_changes


class Generation(NamedTuple):
    contracts: list[Contract]
    plan: Plan
    changes: list[FileChange]


def plan_generation(
    project: Project, adapters: Sequence[str], diagnostics: Diagnostics, *, scaffold: bool = False
) -> Generation:
    """Writes nothing. Raises CannotProceed, with every error found, if any input is bad."""
    contracts = load_project_contracts(project, diagnostics)
    dialects = choose_dialects(project, adapters)
    facts = read_facts(project, diagnostics)
    check_project_tolerances(project, contracts, diagnostics, facts, dialects)
    generation = generation_of(project, contracts, facts, dialects, diagnostics, scaffold=scaffold)
    check_naming_macros(generation.plan.nodes, facts, diagnostics)
    if has_copy(project.root):
        generation.changes.extend(plan_copy(project.root))
    return generation


def check_project_tolerances(
    project: Project,
    contracts: Sequence[Contract],
    diagnostics: Diagnostics,
    facts: ProjectFacts | None = None,
    dialects: Sequence[Dialect] = (),
) -> None:
    """Checks only the tolerances. Other problems of the project are left to generation."""
    if project.settings.all_tolerances():
        facts = facts or read_facts(project, Diagnostics())
        dialects = dialects or supported_dialects(project)
        context = bind_project(contracts, facts, project.settings, dialects, Diagnostics())
        check_tolerances(context, bind_expectations(own_expectations(project, Diagnostics()), context), diagnostics)


def generation_of(
    project: Project,
    contracts: list[Contract],
    facts: ProjectFacts,
    dialects: Sequence[Dialect],
    diagnostics: Diagnostics,
    *,
    scaffold: bool = False,
    edited: Mapping[str, bytes] | None = None,
) -> Generation:
    """For contracts and SQL that need not be on disk yet: `edited` has the new content of such contracts, by path."""
    expected = own_expectations(project, diagnostics)
    planned = plan(contracts, facts, project.settings, dialects, diagnostics, scaffold=scaffold, expectations=expected)
    theirs = {each.path for each in contracts} - {each.path for each in planned.contracts}
    diagnostics[:] = [each for each in diagnostics if each.at.path not in theirs or _concerns_all(each)]
    for path in planned.files:
        if path not in facts.generated and (project.root / path).exists():
            message = "This file is in the way of a generated one, and lacks the generator's header"
            diagnostics.error(Location(path), "foreign-file", message, "Rename or delete it.")
    _check_visible(project, planned.files, diagnostics)
    _check_origins(project, facts.generated, planned.files, diagnostics)
    diagnostics.stop_on_errors()
    changes = plan_changes(project.root, planned.files, planned.obsolete)
    if project.settings.exports:
        from dbt_odcs.project.commands.export import (  # slow to import, and few projects need it
            Selection,
            listed_exports,
        )

        others = [each for each in contracts if each.path in theirs]
        selection = Selection(
            base=project.root,
            project=project,
            contracts=planned.contracts,
            others=others,
            edited=edited or {},
            facts=facts,
        )
        changes += listed_exports(project, selection, dialects, diagnostics)
        diagnostics.stop_on_errors()
    return Generation(contracts, planned, changes)


def _check_visible(project: Project, paths: Iterable[str], diagnostics: Diagnostics) -> None:
    """Refuses to write a file that dbt would not read, as none of its checks would run."""
    is_ignored = project.ignore_test()
    for path in paths:
        if is_dynamic(path):
            diagnostics.extend(unknown_folder(posixpath.dirname(path)).diagnostics)
        elif is_ignored(path):
            message = f"dbt would ignore the generated file {path}, so its checks would not run"
            hint = f"Narrow the pattern that matches it, or add the line `!{path}`."
            diagnostics.error(Location(IGNORE_FILE), "ignored-file", message, hint)


def _concerns_all(diagnostic: Diagnostic) -> bool:
    """Whether a diagnostic about another project's contract is reported here too.

    A contract with errors may turn out to be this project's.
    """
    return diagnostic.severity is Severity.ERROR or diagnostic.rule == "other-producer"


def _check_origins(
    project: Project, before: Mapping[str, str], after: Mapping[str, str], diagnostics: Diagnostics
) -> None:
    """A contract that was emptied, mangled or left out of a checkout must never drop its enforcement."""
    skipped = {each.at.path for each in diagnostics if each.rule == "not-a-contract"}
    searched = [project.root / name for name in (*project.settings.contract_paths, *project.settings.expectation_paths)]
    for path, text in before.items():
        origins = origins_of(text)
        for origin in skipped.intersection(origins):
            message = f"This file is no longer a contract, but {path} was generated from it"
            diagnostics.error(Location(origin), "unreadable-contract", message, "Restore the file, or delete it.")
        if len(origins_of(after.get(path, ""))) < len(origins):  # else they have only moved
            for file in (project.root / origin for origin in origins):
                if any(map(file.is_relative_to, searched)):
                    check_deleted(file, path, diagnostics)
