"""Gathers the report's pages from dbt projects, and from contracts that are in none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

from dbt_odcs.changes import rulebook
from dbt_odcs.changes.comparison.contracts import Comparer
from dbt_odcs.changes.comparison.enforcement import setting_on
from dbt_odcs.changes.consumers.expectations import shortfalls
from dbt_odcs.changes.criteria import Criteria, Side
from dbt_odcs.changes.output.describe import shortfall_line
from dbt_odcs.dbt.syntax.escaping import call_of
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics, Location
from dbt_odcs.model import Contract, Settings
from dbt_odcs.odcs.references import Catalog
from dbt_odcs.project.commands.status import ResultsSource, read_health
from dbt_odcs.project.files.contracts import contract_files, load_files, project_contract_files, read_bounded, relative
from dbt_odcs.project.files.expectations import expectation_paths, load_expectations
from dbt_odcs.project.files.manifests import read_manifest
from dbt_odcs.project.files.root import PROJECT_FILE, Project, open_project
from dbt_odcs.report.addresses import addresses
from dbt_odcs.report.assess import unbuilt
from dbt_odcs.report.health import ProjectHealth
from dbt_odcs.report.pages import Difference, Expectation, Page

_DIFFERENCES = {
    rulebook.COLUMN_RENAMED: "renamed",
    rulebook.COLUMN_REMOVED: "removed",
    rulebook.OBJECT_REMOVED: "removed",
    rulebook.TYPE_CHANGED: "retyped",
    rulebook.TYPE_NARROWED: "retyped",
}


def open_listed(folder: Path, base: Path) -> Project:
    with _located(folder, base):
        return open_project(folder)


@contextmanager
def _located(root: Path, base: Path) -> Iterator[None]:
    """Adds the project's folder to the paths in errors, which would otherwise not show which project is at fault."""
    try:
        yield
    except CannotProceed as error:
        raise CannotProceed(
            replace(each, at=each.at._replace(path=relative(root / each.at.path, base)) if each.at.path else each.at)
            for each in error.diagnostics
        ) from None


def read_pages(
    projects: Sequence[Project],
    paths: Sequence[Path],
    diagnostics: Diagnostics,
    *,
    base: Path,
    adapters: Sequence[str],
    source: ResultsSource,
    consumers: Sequence[Path],
) -> tuple[list[ProjectHealth], list[Page]]:
    """`paths` are files and folders of contracts. Each project is a consumer of the others."""
    given, outputs = [*map(read_manifest, consumers)], []
    for project in projects:
        with _located(project.root, base):
            outputs.append(source.read(project, diagnostics))
    now, manifests = datetime.now(timezone.utc), [each.manifest for each in outputs]
    found: list[tuple[ProjectHealth, Settings]] = []
    for project, output in zip(projects, outputs, strict=True):
        others = [each for each in (*manifests, *given) if each and each is not output.manifest]
        with _located(project.root, base):
            project_health = read_health(project, diagnostics, output, adapters=adapters, consumers=others, now=now)
        found.append((project_health, project.settings))
    folders = [folder for project in projects for folder in expectation_paths(project)]
    beside = (file for project in projects for file in project_contract_files(project, Diagnostics()))
    files = [file for file in beside if b"expects" in read_bounded(file)]  # the others need no second parse
    expectations = load_expectations([*filter(Path.exists, [*folders, *files, *paths])], base, diagnostics)
    if paths:
        built = {(each.contract.id, each.contract.version.major) for of, _ in found for each in of.contracts}
        loose = [each for each in _contracts_in(paths, base) if (each.id, each.version.major) not in built]
        found.append((ProjectHealth(project=None, now=now, contracts=unbuilt(loose)), Settings()))
    diagnostics.stop_on_errors()
    for project, manifest in zip(projects, manifests, strict=True):
        if manifest is None and (projects[1:] or paths):
            message = f"`{project.name}` has no dbt manifest, so the site does not know which models it has and reads"
            hint = "Run `dbt build` or `dbt parse` in that project, or add --from-warehouse."
            diagnostics.warn(Location(relative(project.root / PROJECT_FILE, base)), "project-not-parsed", message, hint)

    places = iter(addresses([(of.project, each.contract) for of, _ in found for each in of.contracts]))
    pages = [page for of, settings in found for page in _pages(of, settings, expectations, places)]
    _link(pages)
    return [of for of, _ in found], pages


def _link(pages: Sequence[Page]) -> None:
    by_id, by_expected = defaultdict(list), defaultdict(list)
    for page in sorted(pages, key=lambda page: page.contract.version):
        by_id[page.contract.id].append(page)
        if expects := page.contract.options.expects:
            by_expected[expects.id, expects.version].append(page)
    by_name: dict[str | None, dict[str, Page]] = defaultdict(dict)
    for page in (page for page in pages if not page.contract.options.expects):
        for name in (each.name for each in page.health.objects):
            by_name[page.of.project] |= {name: page, f"{name}.v{page.contract.version.major}": page}
    for page in pages:
        page.neighbours = by_name[page.of.project]
        # Two projects may each have a contract of one id.
        named, project = by_id[page.contract.id], page.of.project
        page.versions = [each for each in named if each.of.project == project or not (project and each.of.project)]
        checked = {each.contract.id: each for each in by_expected[page.contract.id, page.contract.version.major]}
        page.expectations = [each._replace(page=checked.get(each.contract.id)) for each in page.expectations]
        for each in checked.values():
            each.expected = page


def _contracts_in(paths: Sequence[Path], base: Path) -> list[Contract]:
    """Loads the contracts under these paths. Their warnings are left to `lint`."""
    read = Diagnostics()
    contracts = [each.contract for each in load_files(contract_files(paths, read), base, read)]
    read.stop_on_errors()
    if not contracts:
        message = f"There is no contract in {', '.join(map(str, paths))}"
        raise CannotProceed.because(NOWHERE, "no-contracts", message, "Name dbt projects, or folders of contracts.")
    return contracts


def _pages(
    of: ProjectHealth, settings: Settings, expected: Sequence[Contract], places: Iterator[str]
) -> Iterator[Page]:
    contracts, side = [each.contract for each in of.contracts if not each.contract.options.expects], Side(settings)
    terms, catalog = Criteria(side, side, expectations=expected), Catalog(contracts)
    unmet = defaultdict(list)
    for each in shortfalls(contracts, contracts, [], terms):
        unmet[id(each.expectation)].append(shortfall_line(each, str))
    by_version = defaultdict(list)
    for expectation in expected:
        if named := expectation.options.expects:
            by_version[named.id, named.version].append(Expectation(expectation, unmet[id(expectation)]))
    tolerances = setting_on(settings, "tolerances", of.settings_target)
    for health in of.contracts:
        contract, successor = health.contract, health.successor
        changes = Comparer(catalog, catalog, terms).changes(contract, successor) if successor else []
        refs = [ref for each in health.objects for ref in (each.ref, each.masked_view) if ref]
        yield Page(
            health,
            of,
            next(places),
            calls={ref: call_of(ref) for own in refs for ref in (own, own._replace(project=of.project))},
            differences=[Difference(_DIFFERENCES[c.rule], c.element, c.new) for c in changes if c.rule in _DIFFERENCES],
            expectations=by_version[contract.id, contract.version.major],
            tolerances=tolerances,
            on_violation=setting_on(settings, "on_violation", of.settings_target),
        )
