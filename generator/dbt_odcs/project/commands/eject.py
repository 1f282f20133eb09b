"""Works out what `eject` would change in a project."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.plan import Plan, bind_project
from dbt_odcs.dbt.user_project.facts import ProjectFacts
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostic, Diagnostics, Location, Severity
from dbt_odcs.dialects import Dialect
from dbt_odcs.eject.entries import CALL
from dbt_odcs.eject.plan import Ejector
from dbt_odcs.eject.singular import relation
from dbt_odcs.exports.job import Job
from dbt_odcs.model import NodeRef, Table
from dbt_odcs.model.names import companion_stem
from dbt_odcs.odcs.editing import Editor
from dbt_odcs.project.commands.export_relations import DbtRelations
from dbt_odcs.project.commands.generate import generation_of
from dbt_odcs.project.commands.versioning.revision import Revision
from dbt_odcs.project.files.contracts import files_under, relative
from dbt_odcs.project.files.manifests import manifest_in, target_folder
from dbt_odcs.project.files.package_copy import COPY, has_copy
from dbt_odcs.project.files.packages import LOCK_FILE, PACKAGE_FILES, is_ours, listed_packages
from dbt_odcs.project.files.root import PROJECT_FILE, Project
from dbt_odcs.project.files.writer import FileChange, plan_edits

Edits = dict[str, bytes | None]


class _Refs(DbtRelations):
    """Names each table as dbt's tests do."""

    def __init__(self, revision: Revision, plan: Plan, dialect: Dialect) -> None:
        super().__init__(revision.project, revision.facts, revision.contracts, dialect)
        self._refs = {id(node.table): node.ref for node in (*plan.nodes, *plan.expected)}

    def of(self, table: Table, *, with_schema: bool = False) -> str:
        return relation(self._refs[id(table)]) if id(table) in self._refs else super().of(table, with_schema=True)

    def _of_ref(self, ref: NodeRef) -> str:
        return relation(ref)


def plan_ejection(revision: Revision, names: Sequence[str]) -> tuple[list[BoundNode], list[FileChange]]:
    """Writes nothing. No names means every contract, and the package too."""
    project, facts, diagnostics = revision.project, revision.facts, revision.diagnostics
    plan = generation_of(project, revision.contracts, facts, revision.dialects, Diagnostics()).plan
    nodes = _with_all_in_their_files(names, revision, plan) if names else [*plan.nodes, *plan.expected]
    context = bind_project(revision.contracts, facts, project.settings, revision.dialects, Diagnostics())
    jobs = [
        Job(
            contracts=plan.contracts,
            catalog=context.catalog,
            find_relations=partial(_Refs, revision, plan, dialect),
            sources={},
            project_name=project.name,
            folder="",
            previous={},
            dialect=dialect,
            settings=project.settings,
            diagnostics=diagnostics,
            writes_untried_sql=True,
        )
        for dialect in revision.dialects
    ]

    def exists(path: str) -> bool:
        return (project.root / path).exists()

    ejector = Ejector(nodes, plan, context, jobs, _nests_arguments(project), exists, diagnostics)
    ejector.run()
    diagnostics.stop_on_errors()
    edits: Edits = {**ejector.files}
    # dbt's partial parsing would keep the tests of an entry that has moved.
    cache = target_folder(project, os.environ.get("DBT_TARGET_PATH")) / "partial_parse.msgpack"
    dropped = [FileChange(relative(cache, project.root), b"", None)] if cache.is_file() else []
    if not names:
        if callers := list(_callers(project, facts)):
            message, hint = "This file calls dbt_odcs, so the package cannot be removed", "Take that call out first."
            raise CannotProceed(
                Diagnostic(Location(path), Severity.ERROR, "cannot-eject", message, hint) for path in callers
            )
        edits = {**dict.fromkeys(facts.generated), **edits, **_without_package(project)}
        return nodes, [*plan_edits(project.root, edits), *dropped]
    paths = list(dict.fromkeys(node.contract.path for node in nodes))
    edits[project.vars_file] = _excluding(project, paths)
    settings = replace(project.settings, exclude_paths=(*project.settings.exclude_paths, *paths))
    left = [each for each in revision.contracts if each.path not in paths]
    after = _facts_after(facts, ejector, paths)
    generation = generation_of(replace(project, settings=settings), left, after, revision.dialects, diagnostics)
    return nodes, [*plan_edits(project.root, edits), *generation.changes, *dropped]


def _with_all_in_their_files(names: Sequence[str], revision: Revision, plan: Plan) -> list[BoundNode]:
    """Extends the selection to whole files: a contract file is excluded as a whole, and all the versions of a model
    share one entry.
    """
    keys = {revision.versions_of(name)[0].key for name in names}
    while True:
        paths = {node.contract.path for node in plan.nodes if node.key in keys}
        nodes = [node for node in plan.nodes if node.contract.path in paths]
        if keys == (keys := {node.key for node in nodes}):
            return nodes


def _nests_arguments(project: Project) -> bool:
    """Whether the project's dbt takes a test's arguments under `arguments`, as it does since 1.10.8."""
    if isinstance(flag := (project.config.get("flags") or {}).get("require_generic_test_arguments_property"), bool):
        return flag
    with suppress(CannotProceed):
        if manifest := manifest_in(target_folder(project, os.environ.get("DBT_TARGET_PATH"))):
            version = [int(part) for part in re.findall(r"\d+", str(manifest.raw["metadata"].get("dbt_version")))]
            return not version or version >= [1, 10, 8]
    return True


def _excluding(project: Project, paths: Sequence[str]) -> bytes:
    editor = Editor((project.root / project.vars_file).read_bytes(), project.vars_file, last_key_wins=True)
    for path in paths:
        editor.document().inside("vars").inside("dbt_odcs").include("exclude_paths", re.sub(r"[*?[]", r"[\g<0>]", path))
    return editor.spliced()


def _facts_after(facts: ProjectFacts, ejector: Ejector, paths: Sequence[str]) -> ProjectFacts:
    """The project's facts, with the ejected entries and views counted as hand-written."""

    def entries(section: str) -> Iterator[dict[str, Any]]:
        return (entry for document in ejector.documents.values() for entry in document.get(section, ()))

    tables = {(source["name"], table["name"]): NOWHERE for source in entries("sources") for table in source["tables"]}
    sources = {each["name"]: {key: each[key] for key in each if key != "tables"} for each in entries("sources")}
    stems = set(map(companion_stem, paths))
    return replace(
        facts,
        generated={path: text for path, text in facts.generated.items() if path not in ejector.files},
        groups=facts.groups.union(group["name"] for group in entries("groups")),
        other_nodes=facts.other_nodes.union(each["name"] for each in entries("models") if "versions" in each),
        described_tables={**facts.described_tables, **tables},
        described_sources={**sources, **facts.described_sources},
        companions={stem: each for stem, each in facts.companions.items() if stem not in stems},
    )


def _without_package(project: Project) -> Edits:
    """Removes the package's entry in the list of packages, its settings, and the copy of it that `init` made."""
    edits: Edits = {}
    locked = [each for each in listed_packages(project, LOCK_FILE) if is_ours(each, project.root)]
    for path in (*PACKAGE_FILES, LOCK_FILE):
        listed = listed_packages(project, path)
        if ours := [at for at, each in enumerate(listed) if _is_package(each, locked, project)]:
            editor = Editor((project.root / path).read_bytes(), path, last_key_wins=True)
            document = editor.document()
            if len(ours) < len(listed):
                document.remove("packages", document.parts("packages")[ours[0]])
            elif path == LOCK_FILE or len(document.node) == 1:
                edits[path] = None
                continue
            else:
                document.remove("packages")
            edits[path] = editor.spliced()
    for path in dict.fromkeys((PROJECT_FILE, project.vars_file)):
        editor = Editor((project.root / path).read_bytes(), path, last_key_wins=True)
        document = editor.document()
        for key in ("vars", "models"):
            if "dbt_odcs" in (section := document.node.get(key) or ()):
                document.remove(key) if len(section) == 1 else document.inside(key).remove("dbt_odcs")
        edits[path] = editor.spliced() if document.node else None
    if has_copy(project.root):
        edits |= {relative(file, project.root): None for file in (project.root / COPY).rglob("*") if file.is_file()}
    return edits


def _is_package(entry: Mapping[str, Any], locked: Sequence[Mapping[str, Any]], project: Project) -> bool:
    return is_ours(entry, project.root) or any(entry.get("git", "") == each.get("git") for each in locked)


def _callers(project: Project, facts: ProjectFacts) -> Iterator[str]:
    for kind in ("model", "macro", "test", "snapshot", "seed", "analysis"):
        for folder in project.paths(f"{kind}-paths", "analyses" if kind == "analysis" else f"{kind}s"):
            for file in files_under(project.root / folder, (".sql", ".yml", ".yaml")):
                path = relative(file, project.root)
                text = "" if path in facts.generated else file.read_text("utf-8", "replace")
                if CALL in text or re.search(r"""\bref\([^)]*['"]odcs_\w+['"]""", text):
                    yield path
