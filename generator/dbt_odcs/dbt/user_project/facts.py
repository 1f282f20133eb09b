"""What the generator knows about the user's dbt project."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import yaml

from dbt_odcs.dbt.syntax.escaping import is_generated
from dbt_odcs.dbt.user_project.jinja import Call, calls_of, config_set_by, node_refs, pieces_of, python_calls_of
from dbt_odcs.diagnostics import Location
from dbt_odcs.model import NodeRef

SUFFIX = ".generated.yml"
MACRO_FILE = "dbt_odcs.generated.sql"
_PLACE_KEYS = ("alias", "schema", "database")
_CONFIG_KEYS = ("materialized", "access", "group", "on_schema_change", "enabled", "incremental_strategy", *_PLACE_KEYS)
_BUILD_KEYS = ("pre-hook", "pre_hook", "merge_exclude_columns", "merge_update_columns", "concurrent_batches")
_MODEL_KEYS = (*_CONFIG_KEYS, *_BUILD_KEYS, "persist_docs")
_MAPPING_KEYS = ("meta", "grants", "docs", "contract", "persist_docs")


@dataclass(frozen=True)
class ModelFile:
    path: str
    folders: tuple[str, ...]  # below its model path
    text: str

    @property
    def stem(self) -> str:
        return PurePosixPath(self.path).stem

    @property
    def is_python(self) -> bool:
        return self.path.endswith(".py")

    @property
    def is_generated(self) -> bool:
        return is_generated(self.text)

    @cached_property
    def calls(self) -> list[NodeRef]:
        return node_refs(self._calls())

    @cached_property
    def refs(self) -> frozenset[tuple[str, str | None]]:
        """The name, and the version if pinned, of each model that it reads."""
        return frozenset((call.name, call.version) for call in self.calls if not call.source)

    @cached_property
    def config(self) -> dict[str, Any]:
        """The keywords of its `config()` calls."""
        default = {"materialized": "table"} if self.is_python else {}
        return default | (config_set_by(self._calls()) if "config" in self.text else {})

    def _calls(self) -> list[Call]:
        return python_calls_of(self.text) if self.is_python else calls_of(self.text)


class Materialization(NamedTuple):
    """A materialization that the project defines itself."""

    kind: str
    adapter: str
    path: str
    body: str


class CompanionEntry(NamedTuple):
    at: Location
    data: Mapping[str, Any]


Companion = Mapping[tuple[str, str], CompanionEntry]  # by section, such as `models`, and `name` or `source.table`


class OtherNode(NamedTuple):
    kind: str  # seed or snapshot
    folders: tuple[str, ...]
    sql: str = ""  # inside a snapshot's block
    is_in_companion: bool = False


@dataclass(frozen=True, kw_only=True)
class ProjectFacts:
    name: str
    model_path: str  # the first one
    macro_path: str = "macros"
    test_path: str = "tests"
    is_in_mesh: bool = False  # whether `ref()` can name another project's models
    is_shared: Callable[[str], bool] = lambda _: False  # whether a file lies where other projects may read it too
    linked_catalogs: frozenset[str] = frozenset()  # those of catalogs.yml that are catalog-linked databases
    snapshot_calls: Sequence[NodeRef] = ()
    materializations: Sequence[Materialization] = ()
    models_config: Mapping[str, Any] = field(default_factory=dict)  # `models:` in dbt_project.yml
    tests_config: Mapping[str, Any] = field(default_factory=dict)  # `data_tests:` there
    model_files: Mapping[str, ModelFile] = field(default_factory=dict)  # by stem
    other_nodes: frozenset[str] = frozenset()  # whatever else `ref()` can name: seeds, snapshots, versioned models
    seeds_and_snapshots: Mapping[str, OtherNode] = field(default_factory=dict)
    other_configs: Mapping[str, Any] = field(default_factory=dict)  # `seeds:` and `snapshots:` there, by kind
    companions: Mapping[str, Companion] = field(default_factory=dict)  # by `companion_stem`
    macros: Mapping[str, str] = field(default_factory=dict)  # the text of the project's own, by name
    # From hand-written YAML:
    described_models: Mapping[str, Location] = field(default_factory=dict)
    described_configs: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # of those models
    described_others: Mapping[str, Location] = field(default_factory=dict)  # seeds and snapshots
    described_tables: Mapping[tuple[str, str], Location] = field(default_factory=dict)
    source_tables: Mapping[str, list[NodeRef]] = field(default_factory=dict)  # by their lower-case identifier
    described_sources: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    groups: frozenset[str] = frozenset()
    generated: Mapping[str, str] = field(default_factory=dict)  # the text of our own files, by path

    def project_config(self, file: ModelFile, model: str, major: int | None) -> dict[str, Any]:
        """What dbt_project.yml sets for a model, under the name of its file or under its name and version."""
        version = () if major is None else (f"v{major}",)
        by_name = _configured(self.models_config, (self.name, *file.folders, model, *version), _MODEL_KEYS)
        return by_name | self.config_by_file_name(file, model)

    def other_config(self, name: str) -> dict[str, Any]:
        """What dbt_project.yml sets for a seed or a snapshot."""
        kind, folders, *_ = self.seeds_and_snapshots[name]
        return _configured(self.other_configs.get(kind), (self.name, *folders, name), _CONFIG_KEYS)

    def with_companions(self, companions: Mapping[str, Companion]) -> "ProjectFacts":
        """Adds the companion files. A snapshot with a `relation` has no file other than its YAML."""
        entries = (each for companion in companions.values() for each in companion.items())
        snapshots = {
            name: OtherNode("snapshot", tuple(filter(None, str(entry.data.get("folder", "")).split("/"))), "", True)
            for (section, name), entry in entries
            if section == "snapshots" and "relation" in entry.data
        }
        return replace(
            self,
            companions={**self.companions, **companions},
            other_nodes=self.other_nodes.union(snapshots),
            seeds_and_snapshots={**self.seeds_and_snapshots, **snapshots},
        )

    def test_config(self, path: str, test: str, keys: Sequence[str]) -> dict[str, Any]:
        """What dbt_project.yml sets for a test in that YAML file. dbt leaves out only its first folder."""
        return _configured(self.tests_config, (self.name, *path.split("/")[1:-1], test), keys)

    def config_by_file_name(self, file: ModelFile, model: str) -> dict[str, Any]:
        """Returns the config under the SQL file's name. dbt drops this once a model has versions, so the generated YAML
        has to repeat it.
        """
        return self.config_block(*file.folders, file.stem) if file.stem != model else {}

    def config_block(self, *names: str) -> dict[str, Any]:
        """What dbt_project.yml sets at just that path."""
        block = next(islice(config_levels(self.models_config, (self.name, *names)), len(names) + 1, None), {})
        return {key: value for key, value in block.items() if value is not None}

    @cached_property
    def ref_takes_versions(self) -> bool:
        """False where the project's own `ref` macro would refuse the version that dbt passes to it in every test."""
        tags = [piece.tokens for piece in pieces_of(self.macros["ref"])] if "ref" in self.macros else []
        return not tags or {"v", "version"} <= {*tags[0]} or any("kwargs" in tokens for tokens in tags)

    def has_node(self, name: str) -> bool:
        return name in self.model_files or name in self.other_nodes

    @cached_property
    def model_names(self) -> frozenset[str]:
        """The names of all models, seeds and snapshots here, with and without the version in the file's name."""
        stems = {re.sub(r"_v\d+$", "", stem) for stem in self.model_files}
        return frozenset({*stems, *self.model_files, *self.seeds_and_snapshots})

    @cached_property
    def _calls(self) -> list[NodeRef]:
        calls = {*self.snapshot_calls, *(call for file in self.model_files.values() for call in file.calls)}
        return sorted(calls, key=repr)

    @cached_property
    def source_calls(self) -> frozenset[NodeRef]:
        return frozenset(call for call in self._calls if call.source)

    @cached_property
    def outside_refs(self) -> dict[str, list[NodeRef]]:
        """The refs to models that are not this project's, by their lower-case name."""
        found: dict[str, list[NodeRef]] = {}
        for call in self._calls:
            is_own = call.project == self.name if call.project else self.has_node(call.name)
            if not (call.source or is_own or (call.name in self.model_names and not call.project)):
                found.setdefault(call.name.lower(), []).append(call)
        return found

    @cached_property
    def pinning_files(self) -> dict[str, list[str]]:
        """The paths of the user's models that pin a version of each model."""
        paths: dict[str, list[str]] = {}
        for file in (file for file in self.model_files.values() if not file.is_generated):
            for name in {name for name, version in file.refs if version}:
                paths.setdefault(name, []).append(file.path)
        return paths

    @cached_property
    def generated_paths(self) -> dict[str, str]:
        """The paths of the generated files, by file name."""
        return {path.rpartition("/")[2]: path for path in reversed(list(self.generated))}

    def earlier_versions(self, model: str) -> dict[int, dict[str, Any]]:
        """The entries under `versions` in the model's generated file as it is now. An internal one has no `v`."""
        text = self.generated.get(self.generated_paths.get(model + SUFFIX, ""), "")
        try:
            entry = yaml.load(text, yaml.CSafeLoader)["models"][0]
            if "versions" not in entry:
                major = re.findall(r"\d+", entry["config"]["meta"]["odcs"]["version"])[0]
                return {int(major): _with_meta({"defined_in": model}, entry)}
            return {int(version["v"]): _with_meta(version, entry) for version in entry["versions"]}
        except (yaml.YAMLError, LookupError, TypeError, AttributeError, ValueError):
            return {}  # there is none, or it was edited by hand and is about to be replaced


def _with_meta(version: dict[str, Any], model: dict[str, Any]) -> dict[str, Any]:
    config = model.get("config", {}) | version.get("config", {})
    facts = config.get("meta", {}).get("odcs", {})
    return {**version, "config": config, "table": facts.get("table"), "placed_by_sql": facts.get("placed_by_sql", {})}


def config_levels(level: Any, names: Sequence[str]) -> Iterator[dict[str, Any]]:
    """What a section of dbt_project.yml sets at each level on the way down to a node."""
    for name in (*names, None):
        if not isinstance(level, Mapping):
            return
        yield {
            str(key).removeprefix("+").strip(): value
            for key, value in level.items()
            if str(key).startswith("+") or key in _MAPPING_KEYS or not isinstance(value, Mapping)
        }
        level = level.get(name)


def _configured(level: Any, names: Sequence[str], keys: Sequence[str]) -> dict[str, Any]:
    """Merges the config of all levels. The deepest level wins, and a null there unsets a value."""
    config = {key: value for each in config_levels(level, names) for key, value in each.items() if key in keys}
    return {key: value for key, value in config.items() if value is not None}


def is_dynamic(value: object) -> bool:
    return isinstance(value, str) and ("{{" in value or "{%" in value)
