"""Reads the models and the hand-written YAML of the user's dbt project."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dbt_odcs.dbt.syntax.escaping import is_generated
from dbt_odcs.dbt.user_project.facts import (
    MACRO_FILE,
    SUFFIX,
    Companion,
    Materialization,
    ModelFile,
    OtherNode,
    ProjectFacts,
    is_dynamic,
)
from dbt_odcs.dbt.user_project.jinja import blocks_of, calls_of, node_refs
from dbt_odcs.dbt.user_project.properties_files import as_dbt_reads, named, read_companion
from dbt_odcs.diagnostics import CannotProceed, Diagnostics, Location
from dbt_odcs.model import NodeRef
from dbt_odcs.model.names import COMPANION_SUFFIXES, companion_stem
from dbt_odcs.odcs.document import Map, parse_documents
from dbt_odcs.project.files.contracts import files_under, is_excluded, read_bounded, relative, sharing_test
from dbt_odcs.project.files.root import PROJECT_FILE, Project

_OTHER_PATHS = {
    "seed-paths": "seeds",
    "snapshot-paths": "snapshots",
    "analysis-paths": "analyses",
    "macro-paths": "macros",
}


def read_facts(project: Project, diagnostics: Diagnostics) -> ProjectFacts:
    model_paths = [posixpath.normpath(path) for path in project.paths("model-paths", "models")]
    if unknown := next(filter(is_dynamic, model_paths), None):
        raise unknown_folder(unknown)
    found = _Findings(project, project.ignore_test(), diagnostics)
    for folder in model_paths:
        for file in found.files(folder, (".sql", ".py", ".yml", ".yaml")):
            found.add_model_path_file(file, project.root / folder)
    for key, default in _OTHER_PATHS.items():
        for folder in project.paths(key, default):
            for file in found.files(folder, (".sql", ".csv", ".yml", ".yaml")):
                found.add_other_file(file, key, project.root / folder)
    for folder in project.paths("test-paths", "tests"):
        for file in found.files(f"{folder}/generic", (".sql",)):
            found.add_macros(_text(file), relative(file, project.root))
    test_path = posixpath.normpath(project.paths("test-paths", "tests")[0])
    for file in found.files(f"{test_path}/expectations", (".sql",)):
        if is_generated(text := _text(file)):
            found.generated[relative(file, project.root)] = text
    return ProjectFacts(
        name=project.name,
        model_path=model_paths[0],
        macro_path=posixpath.normpath(project.paths("macro-paths", "macros")[0]),
        test_path=test_path,
        is_in_mesh=_is_in_mesh(project.root),
        linked_catalogs=_linked_catalogs(project),
        is_shared=sharing_test(project),
        snapshot_calls=found.snapshot_calls,
        source_tables=found.source_tables,
        materializations=found.materializations,
        models_config=project.config.get("models") or {},
        tests_config=project.config.get("data_tests") or project.config.get("tests") or {},
        model_files=found.model_files,
        other_nodes=frozenset({*found.versioned, *found.others}),
        seeds_and_snapshots=found.others,
        other_configs={kind: project.config.get(f"{kind}s") for kind in ("seed", "snapshot")},
        described_others=found.described_others,
        macros=found.macros,
        described_models=found.models,
        described_configs=found.configs,
        described_tables=found.tables,
        described_sources=found.sources,
        groups=frozenset(found.groups),
        generated=found.generated,
    ).with_companions(_read_companions(project, diagnostics))


def unknown_folder(folder: str) -> CannotProceed:
    message = f"The folder `{folder}` cannot be worked out without running dbt"
    hint = "Set the environment variable that it reads, or write the folder's name. Only `env_var()` is understood."
    return CannotProceed.because(Location(PROJECT_FILE), "unknown-folder", message, hint)


def _linked_catalogs(project: Project) -> frozenset[str]:
    catalogs = (each for each in project.dbt_file("catalogs.yml").get("catalogs") or () if isinstance(each, dict))
    return frozenset(str(each.get("name")) for each in catalogs if "catalog_linked_database" in str(each))


def _is_in_mesh(root: Path) -> bool:
    file = root / "dependencies.yml"
    has_upstream = file.is_file() and re.search(r"(?m)^projects\s*:", _text(file))
    return bool(has_upstream) or (root / "dbt_loom.config.yml").is_file()


def _read_companions(project: Project, diagnostics: Diagnostics) -> dict[str, Companion]:
    companions: dict[str, Companion] = {}
    for name in project.settings.contract_paths:
        beside = (project.root / (companion_stem(name) + suffix) for suffix in COMPANION_SUFFIXES)
        under = files_under(project.root / name, COMPANION_SUFFIXES, follow_links=True)
        for file in under if (project.root / name).is_dir() else filter(Path.is_file, beside):
            path = relative(file, project.root)
            if not is_excluded(path, project.settings.exclude_paths):
                companion = read_companion(read_bounded(file), path, diagnostics)
                companions[companion_stem(path)] = {**companions.get(companion_stem(path), {}), **companion}
    return companions


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace")


@dataclass
class _Findings:
    project: Project
    is_ignored: Callable[[str], bool]
    diagnostics: Diagnostics
    model_files: dict[str, ModelFile] = field(default_factory=dict)
    versioned: set[str] = field(default_factory=set)
    others: dict[str, OtherNode] = field(default_factory=dict)
    described_others: dict[str, Location] = field(default_factory=dict)
    macros: dict[str, str] = field(default_factory=dict)
    materializations: list[Materialization] = field(default_factory=list)
    models: dict[str, Location] = field(default_factory=dict)
    configs: dict[str, dict[str, Any]] = field(default_factory=dict)
    tables: dict[tuple[str, str], Location] = field(default_factory=dict)
    sources: dict[str, dict[str, Any]] = field(default_factory=dict)
    source_tables: dict[str, list[NodeRef]] = field(default_factory=dict)
    snapshot_calls: list[NodeRef] = field(default_factory=list)
    groups: set[str] = field(default_factory=set)
    generated: dict[str, str] = field(default_factory=dict)

    @property
    def root(self) -> Path:
        return self.project.root

    def files(self, folder: str, suffixes: tuple[str, ...]) -> Iterator[Path]:
        """Yields the files that dbt reads.

        A generated file that dbt ignores is only recorded, so that it can be removed.
        """
        for file in files_under(self.root / folder, suffixes, hidden_folders=True):
            path = relative(file, self.root)
            if not (file.name.startswith(("#", "~")) or self.is_ignored(path)):
                yield file
            elif path.endswith((SUFFIX, MACRO_FILE)) and is_generated(text := _text(file)):
                self.generated[path] = text

    def _is_disabled(self, file: ModelFile) -> bool:
        facts = ProjectFacts(
            name=self.project.name, model_path="", models_config=self.project.config.get("models") or {}
        )
        return (facts.project_config(file, file.stem, None) | file.config).get("enabled") is False

    def add_model_path_file(self, file: Path, model_path: Path) -> None:
        path, text = relative(file, self.root), _text(file)
        is_ours = path.endswith((SUFFIX, ".sql")) and is_generated(text)
        if is_ours:
            self.generated[path] = text
        if file.suffix in (".sql", ".py"):
            # dbt allows two models of one name where only one is enabled.
            if file.stem not in self.model_files or self._is_disabled(self.model_files[file.stem]):
                self.model_files[file.stem] = ModelFile(path, file.relative_to(model_path).parts[:-1], text)
        elif not is_ours:
            self._add_properties(text, path)

    def add_other_file(self, file: Path, key: str, top: Path) -> None:
        folders = file.relative_to(top).parts[:-1]
        if file.suffix in (".yml", ".yaml"):
            self._add_properties(_text(file), relative(file, self.root))
        elif key == "seed-paths":
            self.others[file.stem] = OtherNode("seed", folders)
        elif key == "macro-paths":
            self.add_macros(_text(file), relative(file, self.root))
        elif key == "snapshot-paths":
            for block in blocks_of(_text(file), "snapshot"):
                self.snapshot_calls += node_refs(calls_of(block.body))
                self.others[block.name] = OtherNode("snapshot", (*folders, file.stem), block.body)

    def add_macros(self, text: str, path: str) -> None:
        if path.endswith(MACRO_FILE) and is_generated(text):
            self.generated[path] = text
            return
        for block in blocks_of(text, "macro", "test", "materialization"):
            name = f"test_{block.name}" if block.keyword == "test" else block.name
            if block.keyword == "materialization":
                tokens = block.pieces[0].tokens
                adapter = tokens[tokens.index("adapter") + 2].strip("'\"") if "adapter" in tokens[:-2] else "default"
                self.materializations.append(Materialization(name, adapter, path, block.body))
                name = f"materialization_{name}_{adapter}"  # as dbt names it
            self.macros[name] = block.text

    def _add_properties(self, text: str, path: str) -> None:
        try:
            documents = parse_documents(text, path, last_key_wins=True)
        except CannotProceed as failure:
            self.diagnostics.extend(failure.diagnostics)
            return
        for document in documents:
            for name, model in named(document, "models"):
                self.models.setdefault(name, model.at)
                config = as_dbt_reads(model["config"]) if isinstance(model.get("config"), Map) else {}
                self.configs.setdefault(
                    name, {key: str(model[key]) for key in ("access", "group") if model.get(key)} | config
                )
                if model.get("versions"):
                    self.versioned.add(name)
            for name, source in named(document, "sources"):
                self.sources.setdefault(name, {key: as_dbt_reads(source[key]) for key in source if key != "tables"})
                for table_name, table in named(source, "tables"):
                    self.tables[name, table_name] = table.at
                    identifier = str(table.get("identifier") or table_name).lower()
                    self.source_tables.setdefault(identifier, []).append(NodeRef(table_name, None, name))
            self.groups.update(name for name, _ in named(document, "groups"))
            for name, entry in (*named(document, "seeds"), *named(document, "snapshots")):
                self.described_others.setdefault(name, entry.at)
            for name, snapshot in named(document, "snapshots"):
                self.snapshot_calls += node_refs(calls_of(f"{{{{ {str(snapshot.get('relation')).strip('{ }')} }}}}"))
                self.others.setdefault(name, OtherNode("snapshot", ()))
