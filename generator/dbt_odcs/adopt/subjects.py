"""Chooses what to adopt, and pairs each model version or source table with its contract, if it has one."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dbt_odcs.adopt.built import REBUILD, RENEW, BuiltProject, Columns, label_of
from dbt_odcs.adopt.entries import Entry, Written, read_model, read_source_table, refusal, written_versions
from dbt_odcs.adopt.removal import Key
from dbt_odcs.adopt.synced import drop_copied_descriptions
from dbt_odcs.dbt.binding.context import latest_node
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.user_project.facts import ProjectFacts, is_dynamic
from dbt_odcs.diagnostics import CannotProceed, Location
from dbt_odcs.model.manifest import ManifestNode


@dataclass(slots=True)
class Candidate:
    """One version of a model, or one source table."""

    key: Key
    node: ManifestNode
    at: Location
    entry: Entry
    columns: Columns
    bound: BoundNode | None  # its object in a contract that exists
    path: str = ""  # of that contract, or of the new one
    internal: bool = False
    ref_has_no_versions: bool = False  # whether the project's own `ref` macro is why it is internal

    @property
    def label(self) -> str:
        return label_of(self.key) + (f" v{self.node.version}" if self.node.version else "")

    @property
    def major(self) -> int:
        return self.bound.major if self.bound else int(self.node.version or 1)

    @property
    def keeps_its_name(self) -> bool:
        """Whether it has no version and gets none, so that dbt names its table as before."""
        return self.internal and self.node.version is None

    @property
    def section(self) -> str:
        return f"{self.node.kind}s"

    @property
    def stem(self) -> str:
        return posixpath.splitext(posixpath.basename(self.node.path))[0]

    @property
    def materialization(self) -> str | None:
        return None if self.key[0] else str(self.node.raw["config"].get("materialized"))

    @property
    def is_stored(self) -> bool:
        """Whether dbt creates its table from the contract, with the types, order and constraints of that."""
        return self.materialization in ("table", "incremental")

    @property
    def was_enforced(self) -> bool:
        return bool((self.node.raw["config"].get("contract") or {}).get("enforced"))

    @property
    def sets_collation(self) -> bool:
        """Whether its SQL may give a column a collation, which a table made under dbt's model contract would lose."""
        if not self.is_stored or self.was_enforced:
            return False
        sql = re.sub(r"(?s)'[^']*'|--[^\n]*|/\*.*?\*/|\{#.*?#\}", "", str(self.node.raw.get("raw_code")))
        return bool(re.search(r"(?i)\bcollate\b", sql))


def described_at(key: Key, facts: ProjectFacts) -> Location | None:
    return (
        facts.described_tables.get((key[0], key[1]))
        if key[0]
        else facts.described_models.get(key[1]) or facts.described_others.get(key[1])
    )


def subjects_of(
    key: Key,
    built: BuiltProject,
    facts: ProjectFacts,
    bound: Sequence[BoundNode],
    find: Callable[[Key, Location], Written],
    internal: bool,
) -> list[Candidate]:
    """Returns a candidate for each version of a node.

    `internal` applies only to new contracts, and not to a model that already has versions.
    """
    at, nodes = described_at(key, facts), built.versions.get(key, [])
    written = find(key, at) if at else None
    at = at or Location(nodes[0].path)
    is_model = nodes[0].kind == "model"
    if is_model:
        _check_versions(key, nodes, written, built, at)
    elif written and key[0]:
        _check_source(written, facts)
    subjects = []
    for node in nodes:
        own = _bound(key, node, bound, at)
        if is_model:
            _check_model(node, facts, at, is_open=own is not None and own.table.allows_extra_columns)
        entry = Entry() if not written else read_source_table(written) if key[0] else read_model(written, node.version)
        if not (is_model or key[0]):
            _set_config_aside(node, entry)
        entry.fields = [entry.columns.pop(name) for name in list(entry.columns) if built.is_field(name)]
        rendered = {name.strip('"`').lower(): each for name, each in (node.raw.get("columns") or {}).items()}
        entry.resolved = node.raw.get("description") or ""
        for column in (*entry.columns.values(), *entry.fields):
            column.resolved = rendered.get(column.name.lower(), {}).get("description") or ""
        for name, column in entry.columns.items():
            if is_dynamic(column.data_type):  # in a contract, a type is text
                column.data_type = rendered.get(name, {}).get("data_type")
        for name in {field.name.lower().partition(".")[0] for field in entry.fields} & entry.columns.keys():
            entry.columns[name].data_type = None  # dbt made it up from those of the fields
        needs_no_version = is_model and bool(entry.extras)
        plain_ref = is_model and not (own or facts.ref_takes_versions)
        is_internal = (
            bool(own.table.options.internal)
            if own
            else (internal or needs_no_version or plain_ref) and not node.version
        )
        if needs_no_version and not is_internal:
            message = f"dbt ignores `{next(iter(entry.extras))}` of `{key[1]}` on a model with versions"
            raise refusal(
                at, message, "Move it to a model that selects from this one, or make the contract `internal: true`."
            )
        if is_model and not (node.version or is_internal):
            _check_naming_macros(key[1], built, at)
        subjects.append(
            Candidate(
                key,
                node,
                at,
                entry,
                _columns(key, node, built, at),
                own,
                internal=is_internal,
                ref_has_no_versions=plain_ref,
            )
        )
    tables = [subject.bound.table for subject in subjects if subject.bound]
    for subject in subjects:
        if subject.bound:
            drop_copied_descriptions(subject.entry, tables)
    return subjects


def _set_config_aside(node: ManifestNode, entry: Entry) -> None:
    """Moves a seed's or snapshot's config to the file beside the contract, because it promises nothing to readers."""
    if "relation" in entry.extras and (folders := node.raw["fqn"][1:-1]):
        entry.extras["folder"] = "/".join(folders)
    kept = {key: entry.config.pop(key) for key in ("tags", "meta") if key in entry.config}
    entry.extras |= {"config": entry.config} if entry.config else {}
    entry.config = kept


def _columns(key: Key, node: ManifestNode, built: BuiltProject, at: Location) -> Columns:
    if columns := built.columns(node):
        return columns
    where = "dbt's catalog" if built.is_from_file else "The warehouse"
    message = f"{where} has no table {node.schema}.{node.identifier}, so the types of `{label_of(key)}` are unknown"
    hint = f"{'Load' if key[0] else 'Build'} it. "
    hint += RENEW if built.is_from_file else "If it is there on another target, pass --target."
    raise refusal(at, message, hint) if key[0] else CannotProceed.because(at, "stale-catalog", message, hint)


def _check_versions(
    key: Key, nodes: Sequence[ManifestNode], written: Written | None, built: BuiltProject, at: Location
) -> None:
    name = key[1]
    if written and any(node["name"] == name and node["resource_type"] == "model" for node in built.disabled):
        message = f"`{name}`, or a version of it, is disabled, so it has no table to take the types from"
        raise refusal(at, message, "Enable and build it, or remove that version.")
    parsed = {node.version for node in nodes}
    if written and parsed - {None} != {*written_versions(written)}:
        message = f"The versions of `{name}` in this entry are not those in dbt's manifest"
        raise CannotProceed.because(
            at, "stale-manifest", message, f"Check that each version has its SQL file. {REBUILD}"
        )
    if odd := [version for version in parsed if version and not (version.isdecimal() and str(int(version)) == version)]:
        message = f"Version `{odd[0]}` of `{name}` is not a whole number, and a contract's major version is"
        raise refusal(at, message, "Renumber it, with an `alias` that keeps its table.")


def _check_naming_macros(name: str, built: BuiltProject, at: Location) -> None:
    """Refuses a model whose table a naming macro could move.

    A version lengthens a model's `fqn` and `unique_id`, so only an index counted from their start stays the same.
    """
    for macro in ("generate_database_name", "generate_schema_name", "generate_alias_name"):
        if match := re.search(r"\b(fqn|unique_id)\b(?!\s*\[\s*\d+\s*\])", built.macro(macro) or ""):
            message = (
                f"`{macro}` reads `node.{match[1]}`, which changes once `{name}` has a version, so its table may move"
            )
            raise refusal(at, message, "Let the macro read `node.path` or `node.name` instead, or pass --internal.")


def _check_model(node: ManifestNode, facts: ProjectFacts, at: Location, is_open: bool) -> None:
    file = facts.model_files.get(posixpath.splitext(posixpath.basename(node.path))[0])
    if file is None or file.path != node.path or file.text.split() != _words(str(node.raw.get("raw_code"))):
        message = f"This file has changed since dbt's manifest was written, so the columns of `{node.name}` may differ"
        raise CannotProceed.because(Location(node.path), "stale-manifest", message, REBUILD)
    config = node.raw["config"]
    if config.get("materialized") == "ephemeral":
        raise refusal(at, f"`{node.name}` is ephemeral, so it has no table", "Materialize it as a view or a table.")
    if (
        config.get("materialized") == "incremental"
        and config.get("on_schema_change") == "sync_all_columns"
        and not is_open
    ):
        message = f"dbt refuses `on_schema_change: sync_all_columns` on `{node.name}` once it has a contract"
        raise refusal(at, message, "Use `append_new_columns` or `fail`.")


def _words(code: str) -> list[str]:
    return code.removeprefix("\ufeff").split()


def _check_source(written: Written, facts: ProjectFacts) -> None:
    """A generated table takes what it inherits from the first hand-written entry of its source."""
    name, source = written.data["name"], written.source
    first = facts.described_sources[str(source["name"])]
    keys = (first.keys() | source.keys()) - {"description", "loader"}
    if differing := sorted(key for key in keys if first.get(key) != source.get(key)):
        message = f"The source `{source['name']}` has several entries that differ in `{differing[0]}`"
        raise refusal(written.at, message, "Make them agree, or give each source its own name.")
    if written.data.get("loaded_at_field", "") is None and written.data.get("freshness", {}) is not None:
        message = f"A contract cannot hold `loaded_at_field: null` of `{name}`"
        raise refusal(written.at, message, "Remove it, or switch freshness off with `freshness: null`.")


def _bound(key: Key, node: ManifestNode, bound: Sequence[BoundNode], at: Location) -> BoundNode | None:
    source, name = key
    if source:
        own = [each for each in bound if (each.source, each.name) == key and not each.unchecked]
        # A contract that was written for the table, and does not say yet that it is a source.
        loose = [each for each in bound if (each.source, each.name, each.file) == (None, name, None)]
        return next(iter(own or loose), None)
    by_file = next((each for each in bound if each.file and each.file.path == node.path), None)
    if by_file and by_file.name != name:
        message = f"{by_file.contract.path} makes {node.path} version {by_file.major} of `{by_file.name}`"
        raise refusal(at, message, f"List it under `versions` of `{by_file.name}`, and adopt that model.")
    same_name = [each for each in bound if (each.source, each.name) == key]
    if node.kind != "model":
        return latest_node(same_name) if same_name else None
    if node.version is None:
        return by_file or next((each for each in same_name if not each.table.columns), None)
    return next((each for each in same_name if str(each.major) == node.version), None)
