"""What dbt's manifest and catalog know of the project's tables."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dbt_odcs.adopt.removal import Key
from dbt_odcs.dialects import Dialect
from dbt_odcs.model import NodeRef
from dbt_odcs.model.manifest import Manifest, ManifestNode

REBUILD = "Run `dbt build`, and try again."
RENEW = (
    "Run `dbt docs generate` again, or on dbt v2 `dbt compile --write-catalog`. "
    "Or let `adopt` ask the warehouse, which needs `dbt-odcs init` and `dbt deps`."
)
# A test with one of these does not simply fail on one bad row, as a clause does.
_TUNING = ("severity", "where", "error_if", "warn_if", "fail_calc", "enabled", "limit")

Relation = tuple[str, str, str]  # database, schema and name, in lower case
Columns = Mapping[str, str]  # types by name, in the table's order


def relation_of(database: object, schema: object, name: object) -> Relation:
    return str(database or "").lower(), str(schema or "").lower(), str(name or "").lower()


def place_of(node: ManifestNode) -> Relation:
    return relation_of(node.raw.get("database"), node.schema, node.identifier)


def key_of(node: ManifestNode) -> Key:
    return node.raw.get("source_name"), node.name


def label_of(key: Key) -> str:
    return f"{key[0]}.{key[1]}" if key[0] else key[1]


def is_latest(node: ManifestNode) -> bool:
    return node.version is None or node.version == str(node.raw.get("latest_version"))


@dataclass(frozen=True)
class BuiltProject:
    manifest: Manifest
    tables: Mapping[Relation, Columns]
    dialect: Dialect
    is_from_file: bool = False  # whether `tables` are those of catalog.json

    @cached_property
    def versions(self) -> dict[Key, list[ManifestNode]]:
        """The project's own models, seeds, snapshots and source tables."""
        found = defaultdict(list)
        for node in (node for kind in ("model", "seed", "snapshot", "source") for node in self.manifest.own(kind)):
            found[key_of(node)].append(node)
        return dict(found)

    @cached_property
    def disabled(self) -> list[Mapping[str, Any]]:
        listed = (self.manifest.raw.get("disabled") or {}).values()
        return [node for nodes in listed for node in nodes if node["package_name"] == self.manifest.project]

    @cached_property
    def name_counts(self) -> Counter[str]:
        """How many models, seeds, snapshots and source tables a contract could mean by each name."""
        nodes = [node for node in self.manifest.nodes.values() if node.kind in ("model", "seed", "snapshot", "source")]
        names = {(key_of(node), name.lower()) for node in nodes for name in (node.name, node.identifier) if name}
        return Counter(name for _, name in names)

    def macro(self, name: str) -> str | None:
        """The text of the project's own macro of that name."""
        macro = (self.manifest.raw.get("macros") or {}).get(f"macro.{self.manifest.project}.{name}")
        return str(macro["macro_sql"]) if macro else None

    def columns(self, node: ManifestNode) -> Columns:
        """Looks the columns up by the table's name.

        A node's id changes when it gets a version, and another target has other tables.
        """
        listed = self.tables.get(place_of(node)) or {}
        # BigQuery lists an external table, whose columns it does not know, with one called `<unknown>`.
        return {name: type_ for name, type_ in listed.items() if not self.is_field(name) and name != "<unknown>"}

    def around(self, keys: Collection[Key]) -> list[ManifestNode]:
        """Returns these nodes, and the nodes that their relationship tests and foreign keys can refer to."""
        nodes = [node for key in keys for node in self.versions.get(key, ())]
        ids = {node.unique_id for node in nodes}
        tests = [test for test in self.manifest.own("test") if ids.intersection(test.depends_on)]
        ids.update(*(each.depends_on for each in (*nodes, *tests)))
        return [node for versions in self.versions.values() for node in versions if node.unique_id in ids]

    def is_field(self, name: str) -> bool:
        """Whether this is a struct's field, which dbt-bigquery lists beside its column."""
        return self.dialect.name == "bigquery" and "." in name

    def referenced(self, ref: NodeRef) -> ManifestNode | None:
        """The project's own node that an unpinned `ref()` or `source()` names."""
        if ref.version is not None or ref.project not in (None, self.manifest.project):
            return None
        nodes = self.versions.get((ref.source, ref.name), [])
        return next(filter(is_latest, nodes), None)

    def runs_plainly(self, node: ManifestNode, test: str, column: str, own_where: bool = False) -> bool:
        """Whether the test runs as dbt defines it.

        It does not if the project has its own test of that name, or if dbt_project.yml configures this one.
        """
        if any(self.macro(f"{variant}test_{test}") for variant in ("", "default__", f"{self.dialect.name}__")):
            return False
        configs = self._test_configs.get((node.unique_id, test, column.lower()), [{}])
        tuning = [key for key in _TUNING if not (own_where and key == "where")]
        return any(is_plain_config({key: config[key] for key in tuning if key in config}) for config in configs)

    @cached_property
    def _test_configs(self) -> dict[tuple[str, str, str], list[Mapping[str, Any]]]:
        configs = defaultdict(list)
        for test in (*(node.raw for node in self.manifest.own("test")), *self.disabled):
            if metadata := test.get("test_metadata"):
                parents = (test.get("depends_on") or {}).get("nodes") or [None]
                column = str(test.get("column_name")).strip('"`').lower()
                config = {**(test.get("unrendered_config") or {})}
                configs[str(test.get("attached_node") or parents[-1]), metadata["name"], column].append(config)
        return {key: list(value) for key, value in configs.items()}


def is_plain_config(config: Mapping[str, Any]) -> bool:
    return all(
        (key, str(value).lower()) in (("severity", "error"), ("enabled", "true")) for key, value in config.items()
    )
