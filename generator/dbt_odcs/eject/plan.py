"""From a generation's plan to the plain dbt files that take the place of some of its files."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml

from dbt_odcs.clauses import Clause, kinds
from dbt_odcs.clauses.outcome import ClauseStatus
from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.groups import group_of
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.plan import Plan
from dbt_odcs.dbt.privacy.masks import masks_of
from dbt_odcs.dbt.render.masked_views import view_name
from dbt_odcs.dbt.syntax.escaping import is_generated
from dbt_odcs.dbt.user_project.facts import SUFFIX
from dbt_odcs.diagnostics import NOWHERE, Diagnostics, Location
from dbt_odcs.eject.built_in import built_in_tests
from dbt_odcs.eject.entries import CALL, entries_for, plain_sql, plain_yaml, without_package
from dbt_odcs.eject.singular import singular_tests
from dbt_odcs.exports.job import Job
from dbt_odcs.model import Check
from dbt_odcs.model.names import slug


@dataclass
class Ejector:
    nodes: Sequence[BoundNode]  # with all their versions
    plan: Plan
    context: Context
    jobs: Sequence[Job]
    nests_arguments: bool
    exists: Callable[[str], bool]  # whether the project has that file
    diagnostics: Diagnostics
    files: dict[str, bytes] = field(default_factory=dict)
    documents: dict[str, dict[str, Any]] = field(default_factory=dict)  # the new YAML, by the generated file's path
    _lost: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def run(self) -> None:
        self._take_generated_files()
        clauses: dict[tuple[str | None, str, str], list[Clause]] = defaultdict(list)
        ejected = {str(node.ref) for node in self.nodes}
        for each in self.plan.clauses:
            if each.status is ClauseStatus.ENFORCED:
                clauses[each.node, each.contract, each.version].append(each.clause)
            if each.gated and each.node in ejected:
                self._lose("These have no gate now, so bad rows are published before a test fails", str(each.node))
        for node in self.nodes:
            self._check_privacy(node)
            for end in (
                end for end in node.contract.announced_ends() if end.path and end.table.name == node.table.name
            ):
                what = "dbt has no end date for a column, so readers are no longer told of these"
                self._lose(what, f"{end.element} ({end.date:%Y-%m-%d})")
            for clause in clauses[str(node.ref), node.contract.id, str(node.contract.version)]:
                self._add_tests(clause, node)
        for path, document in self.documents.items():
            self.files[self._free_path(path.removesuffix(SUFFIX), ".yml")] = plain_yaml(document)
        for what, where in self._lost.items():
            self.diagnostics.note(NOWHERE, "not-in-plain-dbt", f"{what}: {', '.join(where)}")

    def _take_generated_files(self) -> None:
        views = {name for node in self.nodes if (name := view_name(node))}
        keys = {node.key for node in self.nodes} | {(None, name) for name in views}
        groups = {group_of(node) for node in self.nodes if node.file}
        stems = views | {node.file.stem for node in self.nodes if node.file}
        for path, text in self.plan.files.items():
            if path.endswith(SUFFIX):
                document = yaml.load(text, yaml.CSafeLoader)
                kept = {section: own for section in document if (own := _chosen(section, document, keys, groups))}
                self.documents |= {path: without_package({"version": 2, **kept})} if kept else {}
                if kept and "_served_views" in text:
                    self._lose(
                        "On Postgres, rebuilding one of these now drops its views until they are built", *_names(kept)
                    )
            elif is_generated(text) and posixpath.basename(path).removesuffix(".sql") in stems:
                self.files[path] = plain_sql(text)
                if CALL in text:
                    message = "This view hashes a column with a macro of the package, so it cannot be ejected"
                    hint = "Remove the option `mask: hash`, and write the hash in a model of your own."
                    self.diagnostics.error(Location(path), "cannot-eject", message, hint)

    def _check_privacy(self, node: BoundNode) -> None:
        """Refuses a node whose masks the package's hooks set, because without them the next build would expose the
        values.
        """
        if masked := [column.name for column in node.table.columns if masks_of(node, column, self.context)]:
            message = f"The package keeps the masks of `{node.ref}` in place, on {', '.join(masked)}"
            hint = "Set them with hooks of your own first, and take them out of the contract and the setting `masking`."
            self.diagnostics.error(node.table.at, "cannot-eject", message, hint)
        if node.table.options.grant_roles:
            self._lose("These keep their grants, but other access is no longer revoked", str(node.ref))

    def _add_tests(self, clause: Clause, node: BoundNode) -> None:
        if clause.kind is kinds.COLUMN and not node.takes_dbt_contract:
            self._lose("dbt enforces no contract on these, so their columns and types are not checked", str(node.ref))
        if clause.kind in (kinds.COLUMN, kinds.CUSTOM) or self._is_in_the_type(clause, node):
            return
        column = next(self._column_entries(node, clause), None)
        if column is not None and (tests := built_in_tests(clause, node, self.context, self.nests_arguments)):
            present = column.setdefault("data_tests", [])
            present += [test for test in tests if test not in present]
        elif isinstance(texts := singular_tests(clause, node, self.jobs), str):
            message = f"`{clause.id}` of `{node.ref}` gets no test: {texts}"
            self.diagnostics.warn(clause.at, "not-ejected", message, "Write a test for it by hand.")
        else:
            for text in texts:
                name = slug(f"{node.source or ''}_{node.versioned_name}_{clause.id}")
                path = posixpath.join(self.context.facts.test_path, slug(str(node.ref)), name)
                self.files[self._free_path(path, ".sql")] = text.encode()

    def _is_in_the_type(self, clause: Clause, node: BoundNode) -> bool:
        """Whether the clause is the length of a `varchar(n)`, and the warehouse enforces that."""
        is_length = isinstance(clause.origin, Check) and clause.origin.implied_by == "physicalType"
        is_stored = node.takes_dbt_contract and node.materialization in ("table", "incremental")
        return is_length and is_stored and all(dialect.keeps_length for dialect in self.context.dialects)

    def _column_entries(self, node: BoundNode, clause: Clause) -> Iterator[dict[str, Any]]:
        for entry in (entry for document in self.documents.values() for entry in entries_for(document, node)):
            for column, written in zip(node.table.columns, entry.get("columns", ()), strict=False):
                yield from [written] * (clause.columns == (column.path,))

    def _free_path(self, stem: str, suffix: str) -> str:
        paths = (f"{stem}{f'_{number}' * (number > 1)}{suffix}" for number in range(1, 10_000))
        return next(path for path in paths if not (path in self.files or self.exists(path)))

    def _lose(self, what: str, *names: str) -> None:
        self._lost[what] += [name for name in names if name not in self._lost[what]]


def _chosen(section: str, document: dict[str, Any], keys: set[Any], groups: set[str | None]) -> list[dict[str, Any]]:
    """The entries of one section of a generated file that are ejected."""
    if section == "groups":
        return [each for each in document[section] if each["name"] in groups]
    if section == "sources":
        sources = (
            {**each, "tables": [table for table in each["tables"] if (each["name"], table["name"]) in keys]}
            for each in document[section]
        )
        return [each for each in sources if each["tables"]]
    is_nodes = section in ("models", "seeds", "snapshots")
    return [each for each in document[section] if (None, each["name"]) in keys] if is_nodes else []


def _names(document: dict[str, Any]) -> list[str]:
    return [entry["name"] for entries in document.values() for entry in entries]
