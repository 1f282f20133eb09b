"""`dbt-odcs diff`: the gate for changes to contracts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timezone
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import click

from dbt_odcs.changes.consumers.dbt_state import full_refreshes, state_conflicts
from dbt_odcs.changes.consumers.impact import Graph, broken_tables
from dbt_odcs.changes.criteria import Criteria, Policy
from dbt_odcs.changes.output import describe
from dbt_odcs.changes.output.markdown import as_markdown
from dbt_odcs.changes.policy.releases import earlier_versions, is_promised, judge_project, pair_contracts
from dbt_odcs.changes.policy.waivers import AVRO_RULES, Waivers
from dbt_odcs.changes.review import Comparison, Review
from dbt_odcs.cli import output
from dbt_odcs.cli.invocation import FORMATS, Invocation, consumer_option, subcommand
from dbt_odcs.diagnostics import NOWHERE, Diagnostic, Diagnostics, Location, Severity
from dbt_odcs.dialects import DIALECTS
from dbt_odcs.model import Contract, Settings, Status, Table
from dbt_odcs.project.files.contracts import contract_files, load_files, project_contract_files
from dbt_odcs.project.files.expectations import expectation_paths, load_expectations
from dbt_odcs.project.files.git import Repository
from dbt_odcs.project.files.manifests import own_manifest, read_manifest
from dbt_odcs.project.files.policy import read_policy
from dbt_odcs.project.files.root import PROJECT_FILE, Project, supported_dialects
from dbt_odcs.project.revisions.commits import Revisions

_PATH = click.Path(path_type=Path)
_AVRO_MODES = click.Choice(["backward", "forward", "full"], case_sensitive=False)


class _Sides(NamedTuple):
    old: list[Contract]
    new: list[Contract]
    history: list[Contract]
    criteria: Criteria
    revisions: Revisions | None = None


@click.argument("paths", nargs=-1, type=_PATH, metavar="[OLD NEW | PATH...]")
@click.option("--against", metavar="GIT_REF", help="Compare the work tree with where it branched from this ref.")
@click.option("--transitive", is_flag=True, help="Also compare with every earlier version in git history.")
@click.option("--manifest", type=_PATH, help="The project's manifest.json, if it is not the one in target/.")
@consumer_option
@click.option("--expectations", "expected", multiple=True, type=_PATH, help="A file or folder of consumers' needs.")
@click.option("--policy", "policy_file", type=_PATH, help="A file of the least rules that the project must keep to.")
@click.option("--avro", type=_AVRO_MODES, help="Also apply a Schema Registry mode to the exported Avro schemas.")
def diff(
    invocation: Invocation,
    paths: tuple[Path, ...],
    against: str | None,
    transitive: bool,
    manifest: Path | None,
    consumers: tuple[Path, ...],
    expected: tuple[Path, ...],
    policy_file: Path | None,
    avro: str | None,
) -> None:
    """Classify changes, check the version bump, and name who is affected.

    Give two files or folders, or --against with the project's contracts or the PATHs.
    """
    if against is None and len(paths) != 2:
        raise click.UsageError("Give OLD and NEW, or --against GIT_REF.")
    if against is None and transitive:
        raise click.UsageError("--transitive reads git history, so it needs --against GIT_REF.")
    project = invocation.optional_project()
    settings, diagnostics = project.settings if project else Settings(), invocation.diagnostics
    policy = read_policy(policy_file, invocation.base, diagnostics) if policy_file else Policy()
    if against is None:
        old, new = (_load(invocation, contract_files([path], diagnostics), path) for path in paths)
        sides = _Sides(old, new, [], _criteria(project, new, policy))
    else:
        sides = _from_git(invocation, project, paths, against, transitive, policy)
    sides = _with_expectations(invocation, sides, project, expected)
    diagnostics.stop_on_errors()
    if not (sides.old or sides.new):
        diagnostics.warn(NOWHERE, "no-contracts", "Neither side has a contract", "Check the paths.")
    now = datetime.now(timezone.utc)
    comparison = judge_project(sides.old, sides.new, sides.criteria, now, diagnostics, sides.history)
    reviews = comparison.reviews
    _add_consumers(invocation, reviews, project, manifest, consumers)
    failing = {id(review.new) for review in reviews if review.fails}
    dialects = [DIALECTS[name] for name in settings.adapters if name in DIALECTS] or list(DIALECTS.values())
    for before, after in pair_contracts(sides.old, sides.new):
        if not (id(after) in failing or sides.criteria.new.is_foreign(after)):
            diagnostics.extend(state_conflicts(before, after, dialects))
    diagnostics.extend(_refresh_notes(sides, reviews, project) if sides.old != sides.new else ())
    if avro:
        waivers = Waivers(sides.criteria, now.date(), diagnostics)
        diagnostics.extend(list(_avro_faults(avro, sides, reviews, waivers)))
        waivers.report_unused([rule for rule in AVRO_RULES if avro in ("full", rule.removeprefix("avro-"))])
    _report(invocation, comparison)


def _load(invocation: Invocation, files: Sequence[Path], named: Path | None = None) -> list[Contract]:
    """Loads contracts, and reports only errors. Warnings are left to `lint`."""
    found = Diagnostics()
    contracts = [loaded.contract for loaded in load_files(files, invocation.base, found, expectations=True)]
    invocation.diagnostics.extend(problem for problem in found if problem.severity is Severity.ERROR)
    if named and named.is_file() and not contracts and not found.has(Severity.ERROR):
        invocation.diagnostics.error(NOWHERE, "not-a-contract", f"{named} is not a data contract", "Check the path.")
    return contracts


def _from_git(
    invocation: Invocation, project: Project | None, paths: Sequence[Path], ref: str, transitive: bool, policy: Policy
) -> _Sides:
    diagnostics = invocation.diagnostics
    repository = Repository.around(project.root if project else Path.cwd())
    commit = repository.base(ref, diagnostics)
    if commit and not (paths or project) and list(repository.entries(commit, [PROJECT_FILE])):
        project = Project(repository.top, {}, Settings())  # the change deletes it, and its rules hold until then
    if not (paths or project):
        paths = [repository.top / name for name in Settings().contract_paths]
    revisions = Revisions(repository, commit, project, paths, invocation.base) if commit else None
    if project and not paths:
        files = project_contract_files(project, diagnostics)
    else:
        wanted = [path for path in paths if path.exists() or not (revisions and revisions.exists(path))]
        files = contract_files(wanted, diagnostics)
    new = _load(invocation, files)
    old = revisions.contracts(ref, new, diagnostics) if revisions else []
    diagnostics.stop_on_errors()
    history = revisions.history() if revisions and transitive else []
    criteria = _criteria(project, new, policy, revisions, old)
    if revisions and revisions.gains_project:
        rules = {name: getattr(Settings(), name) for name in ("compatibility", "deprecation_window_days", "waivers")}
        criteria = replace(criteria, old=replace(criteria.new, settings=replace(criteria.new.settings, **rules)))
    return _Sides(old, new, history, criteria, revisions)


def _criteria(
    project: Project | None,
    new: Sequence[Contract],
    policy: Policy,
    revisions: Revisions | None = None,
    old: Sequence[Contract] = (),
) -> Criteria:
    old, new = ([each for each in side if not each.options.expects] for side in (old, new))
    former, needs_gates = revisions and revisions.project, policy.on_violation != "fail"
    if project is None or not (former or needs_gates):
        return replace(Criteria.of(project.settings if project else Settings()), policy=policy)
    from dbt_odcs.project.revisions.builds import sides_of  # slow to import

    return Criteria(*sides_of(project, new, revisions, old), policy)


def _with_expectations(invocation: Invocation, sides: _Sides, project: Project | None, paths: Sequence[Path]) -> _Sides:
    """Separates the expectations from the contracts.

    An expectation that the change edits or removes still applies to that change.
    """
    revisions = sides.revisions
    has_models = project and any((project.root / name).is_dir() for name in project.paths("model-paths", "models"))
    usual = [(project.root if project else revisions.repository.top) / "expectations"] if revisions else []
    folders = expectation_paths(project)
    given, listed = (load_expectations(each, invocation.base, invocation.diagnostics) for each in (paths, folders))
    # In a dbt project, a folder of that name may belong to another tool, so its errors are ignored.
    unnamed = [each for each in usual if each.is_dir() and each not in folders]
    listed += load_expectations(unnamed, invocation.base, Diagnostics() if has_models else invocation.diagnostics)
    former = revisions.expectations([*paths, *usual], [*given, *listed]) if revisions else []
    present = [each for each in (*sides.new, *listed) if each.options.expects]
    found = [each for each in (*former, *sides.old, *present, *given) if each.status is not Status.RETIRED]
    distinct: dict[Location, list[Contract]] = {}
    for each in found:
        if each.options.expects and each not in distinct.setdefault(each.at, []):
            distinct[each.at].append(each)
    old, new = ([each for each in side if not each.options.expects] for side in (sides.old, sides.new))
    # A producer could write an expectation that asks for nothing, so `compatibility: consumers` counts one only after
    # it is merged.
    can_lift = revisions and any("consumers" in sides.criteria.modes(each, None) for each in old)
    unmerged = {*map(id, revisions.brought_by_the_change(present))} if revisions and can_lift else set()
    expected = {
        (named.id, named.version) for each in found if (named := each.options.expects) and id(each) not in unmerged
    }
    criteria = replace(
        sides.criteria, expectations=[each for same in distinct.values() for each in same], expected=expected
    )
    return sides._replace(old=old, new=new, criteria=criteria)


def _add_consumers(
    invocation: Invocation,
    reviews: Sequence[Review],
    project: Project | None,
    manifest: Path | None,
    consumers: Sequence[Path],
) -> None:
    if not (manifest or consumers or any(map(broken_tables, reviews))):
        return
    own = own_manifest(project, manifest)
    manifests = [*filter(None, [own]), *map(read_manifest, consumers)]
    if project and not manifests:
        hint = "Run `dbt compile` first, or pass --manifest or --consumer."
        invocation.diagnostics.note(NOWHERE, "no-manifest", "Without a manifest, who is affected is not known", hint)
    graph = Graph(own.project if own else project.name if project else None, manifests)
    for review in reviews:
        graph.add_consumers(review)


def _successions(sides: _Sides, reviews: Sequence[Review]) -> list[tuple[Contract, Contract]]:
    """Pairs each of the project's new contracts with the one that it replaces, in the same major version or not."""
    pairs = pair_contracts(sides.old, sides.new)
    replaced = ((each.old, each.new) for each in reviews if each.old in pairs.removed and each.old and each.new)
    return [(old, new) for old, new in (*pairs, *replaced) if not sides.criteria.new.is_foreign(new)]


def _refresh_notes(sides: _Sides, reviews: Sequence[Review], project: Project | None) -> Iterator[Diagnostic]:
    from dbt_odcs.project.commands.export_relations import DbtRelations

    dialects = supported_dialects(project) or tuple(DIALECTS.values())
    relations = cache(partial(DbtRelations, project, None, sides.new, dialects[0]))
    failing = {id(review.new) for review in reviews if review.fails}

    def is_incremental(old: Contract, new: Contract, table: Table) -> bool | None:
        if old.version.major != new.version.major and relations().of(table).endswith(f"_v{new.version.major}"):
            return False  # the new major has a table of its own
        built_as = relations().built_as(table)
        # If the materialization is unknown, skip the note for a change that cannot be merged anyway.
        return built_as == "incremental" if built_as or id(new) in failing else None

    settings = project.settings if project else Settings()
    for old, new in _successions(sides, reviews):
        yield from full_refreshes(old, new, dialects, settings, partial(is_incremental, old, new))


def _avro_faults(mode: str, sides: _Sides, reviews: Sequence[Review], waivers: Waivers) -> Iterator[Diagnostic]:
    from dbt_odcs.exports.avro_compatibility import check_compatibility

    for old, new in _successions(sides, reviews):
        earlier = [each for each in earlier_versions(sides.history, old) if each.version.major == old.version.major]
        for element, fault in check_compatibility(mode, [*earlier, old], new):
            if waiver := waivers.covering(fault.rule, element):
                fault = replace(fault, severity=Severity.NOTE, hint=f"Waived: {waiver.reason}")
            yield fault if is_promised(old) else replace(fault, severity=Severity.NOTE)


def _report(invocation: Invocation, comparison: Comparison) -> None:
    locate = partial(output.from_here, base=invocation.base)
    invocation.data["contracts"] = [describe.as_data(review, locate) for review in comparison.reviews]
    invocation.data["project"] = [describe.finding_data(finding, locate) for finding in comparison.of_project]
    invocation.data["exceptions"] = list(map(describe.exception_data, comparison.exceptions))
    invocation.found_something = any(each.fails or (each.warns and invocation.strict) for each in comparison.findings)
    invocation.found_something |= any(each.fails for each in comparison.shortfalls)
    invocation.data["expectations"] = [describe.shortfall_data(each, locate) for each in comparison.shortfalls]
    if invocation.format == "markdown":
        lines = as_markdown(comparison, output.in_order(invocation.diagnostics), locate)
    else:
        invocation.diagnostics_are_the_result = True
        lines = describe.summary(comparison)
        invocation.diagnostics.extend(map(describe.as_diagnostic, comparison.findings))
        invocation.diagnostics.extend(map(describe.shortfall_diagnostic, comparison.shortfalls))
    invocation.lines += map(output.inert, lines)


command = subcommand("diff", (*FORMATS, "markdown"))(diff)
