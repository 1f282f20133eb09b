"""Drafts a consumer's expectations, and keeps their columns up to date without undoing its edits."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

import yaml

from dbt_odcs.changes.comparison.contracts import pair_tables
from dbt_odcs.changes.consumers.announced_ends import ending_text
from dbt_odcs.changes.consumers.used_columns import Need, needs_of
from dbt_odcs.clauses import kinds
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics, Location
from dbt_odcs.model import Column, Contract, Settings, Table
from dbt_odcs.model.manifest import Manifest
from dbt_odcs.model.names import slug
from dbt_odcs.model.privacy import any_sensitive, labels_of
from dbt_odcs.odcs.editing import Editor
from dbt_odcs.odcs.editing.parts import Part
from dbt_odcs.project.files.contracts import contract_files, is_in_package, load_files
from dbt_odcs.project.files.root import Project
from dbt_odcs.project.files.writer import FileChange, plan_edits

_DRAFTED = {"name", "physicalName", "logicalType", "physicalType", "classification", "tags", "required", "unique"}
_NEAR = timedelta(days=30)
_NAMING = ("slaProperties", "slaDefaultElement", "quality", "relationships", "customProperties")


def plan_expectations(
    project: Project,
    manifest: Manifest,
    contracts: Sequence[Contract],
    out: str,
    owner: str | None,
    diagnostics: Diagnostics,
) -> list[FileChange]:
    """`out` is a folder, from the project. Other consumers' files in it are left alone."""
    if not any(node.compiled_sql for node in manifest.own("model")):
        raise CannotProceed.because(NOWHERE, "no-manifest", "The manifest has no compiled SQL", "Run `dbt compile`.")
    needs: dict[tuple[str, int], list[Need]] = defaultdict(list)
    for need in needs_of(manifest, contracts):
        needs[need.contract.id, need.contract.version.major].append(need)
        _report_ends(need, diagnostics)
        for path, doubt in need.doubts.items():
            message = f"This counts as reading every column of `{need.table.name}`: {doubt}"
            diagnostics.note(Location(path), "unknown-columns", message)
    files = contract_files([project.root / out], diagnostics) if (project.root / out).is_dir() else []
    ids = {contract.id for contract in contracts}
    written = {
        (named.id, named.version): each.contract
        for each in load_files(files, project.root, diagnostics, expectations=True)
        if (named := each.contract.options.expects) and each.contract.name == project.name and named.id in ids
    }
    diagnostics.stop_on_errors()
    for key in sorted(written.keys() - needs.keys()):
        message = f"No model reads version {key[1]} of `{key[0]}` any more"
        diagnostics.warn(
            written[key].at, "stale-expectation", message, "Delete it, so that the version can be retired."
        )
    searched = (*project.settings.contract_paths, *project.settings.expectation_paths)
    if needs and not any(
        (project.root / out).resolve().is_relative_to((project.root / each).resolve()) for each in searched
    ):
        hint = f"Add `{out}` to the setting `expectation_paths`, and run generate-dbt."
        if any(is_in_package(project, each) for each in project.settings.expectation_paths):
            hint = "Merge them into the package's repository, then run `dbt deps --upgrade` and generate-dbt."
        diagnostics.note(NOWHERE, "not-enforced", "`dbt build` will not check these expectations", hint)
    edited: dict[str, bytes | None] = {}
    for (id_, major), own in needs.items():
        known = written.get((id_, major))
        path = known.path if known else posixpath.join(out, f"{project.name}.{slug(id_)}.v{major}.odcs.yaml")
        if known:
            editor = Editor(edited.get(path) or (project.root / path).read_bytes(), path)
            objects = {theirs.name: ours for ours, theirs in pair_tables(known.tables, own[0].contract.tables)}
            _update(editor.document(known.at), objects, own, project.settings, diagnostics)
            _report_unread(objects, own, diagnostics)
            edited[path] = editor.spliced()
        elif (project.root / path).exists():
            message = f"This file is in the way, and is not an expectation of `{id_}` whose `name` is `{project.name}`"
            diagnostics.error(Location(path), "foreign-file", message, "Rename or correct it.")
        else:
            draft = _draft(project.name, own, owner or _owner(manifest))
            edited[path] = yaml.safe_dump(draft, sort_keys=False, allow_unicode=True).encode()
    diagnostics.stop_on_errors()
    changes = plan_edits(project.root, edited)
    if changes and is_in_package(project, out):
        message = f"`{out}` is in an installed package, where the next `dbt deps` undoes every change"
        diagnostics.warn(NOWHERE, "not-enforced", message, "Give `--out` a clone of that repository, and commit there.")
    return changes


def _report_ends(need: Need, diagnostics: Diagnostics) -> None:
    """An announced end is a note at first, and a warning once it is near."""
    now = datetime.now(timezone.utc)
    for end in need.contract.announced_ends():
        if end.table is need.table and (not end.path or end.path[0].lower() in need.columns):
            report = diagnostics.warn if end.date <= now + _NEAR else diagnostics.note
            message = f"{ending_text(end, now)}, and this project still reads it"
            report(end.at, "reads-ending-column", message, "Stop reading it before that date, and run `expect` again.")


def _report_unread(objects: Mapping[str, Table], needs: Sequence[Need], diagnostics: Diagnostics) -> None:
    """Reports the objects that no model reads.

    `objects` are the expectation's, by their names in the contract. One that the contract lacks is a request, and is
    not reported.
    """
    read = {need.table.name for need in needs}
    for table in (each for name, each in objects.items() if name not in read):
        message = f"No model reads `{table.name}` any more"
        diagnostics.warn(
            table.at, "stale-expectation", message, "Delete this object, so that its producer may change it."
        )


def _owner(manifest: Manifest) -> str:
    owners = {node.owner for node in manifest.own("model") if node.owner}
    return owners.pop() if len(owners) == 1 else manifest.project


def _draft(consumer: str, needs: Sequence[Need], owner: str) -> dict[str, Any]:
    contract = needs[0].contract
    expects = {"id": contract.id, "version": contract.version.major}
    expects |= {"unpinned": True} if any(need.unpinned for need in needs) else {}
    return {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": f"{consumer}.{contract.id}.v{contract.version.major}",
        "name": consumer,
        "version": "1.0.0",
        "status": "active",
        "team": {"name": owner},
        "customProperties": [{"property": "dbt", "value": {"expects": expects}}],
        "schema": [_object(need) for need in needs],
    }


def _object(need: Need) -> dict[str, Any]:
    options = {"customProperties": [{"property": "dbt", "value": _place(need)}]} if _place(need) else {}
    return {"name": need.table.name, **options, "properties": [_property(each, need.table) for each in _read(need)]}


def _place(need: Need) -> dict[str, str]:
    """The options through which generation finds the table without the contract."""
    source, name = min(need.sources) if len(need.sources) == 1 else (None, need.table.options.model)
    return {
        key: value
        for key, value in (("source", source), ("model", name))
        if value and (key, value) != ("model", need.table.name)
    }


def _read(need: Need) -> list[Column]:
    return [column for column in need.table.columns if column.physical_name.lower() in need.columns]


def _property(column: Column, table: Table) -> dict[str, Any]:
    """A container's type is left out, as the SQL does not show which parts are needed."""
    is_plain = not (column.children or column.options.data_type)
    is_unique = column.check(kinds.UNIQUE) is not None or table.primary_key == (column.physical_name,)
    is_promised = not (column.options.severity or table.options.filter)  # for every row
    keys = {
        "name": column.physical_name,
        "logicalType": column.logical_type if is_plain and column.guessed else None,
        "physicalType": column.physical_type if is_plain and not column.guessed else None,
        "classification": column.classification,  # these two keep sensitive values out of the consumer's logs
        "tags": [label for label in dict.fromkeys(labels_of(column)) if label != column.classification],
        "required": column.required and is_promised,
        "unique": is_unique and is_promised,
    }
    return {key: value for key, value in keys.items() if value}


def _update(
    document: Part, objects: Mapping[str, Table], needs: Sequence[Need], settings: Settings, diagnostics: Diagnostics
) -> None:
    expects = document.options("expects").inside("expects")
    if any(need.unpinned for need in needs):
        expects.set("unpinned", True)
    elif "unpinned" in expects.node:
        expects.remove("unpinned")
    for need in needs:
        table = document.named("schema", objects.get(need.table.name, need.table).name)
        for option, value in _place(need).items():
            if not any(
                option in (each.node.get("value") or ())
                for each in (*document.parts("customProperties"), *table.parts("customProperties"))
            ):
                table.set_option(option, value)
        listed = {
            str(part.node.get("physicalName") or part.node.get("name")).lower(): part
            for part in table.parts("properties")
        }
        for column in _read(need):
            if (part := listed.get(column.physical_name.lower())) is None:
                table.add("properties", _property(column, need.table))
                continue
            for label in labels_of(column):  # the producer may have classified it since
                if label != part.node.get("classification") and any_sensitive([label], settings):
                    part.include("tags", label)
        # A column that the contract lacks is a request, and stays.
        for name in (column.physical_name.lower() for column in need.table.columns):
            if name not in listed or name in need.columns:
                continue
            if not _DRAFTED.issuperset(listed[name].node):
                message = f"No model reads `{name}`, but it stays, because you added keys to it"
                hint = "Delete it if you do not rely on it."
                diagnostics.note(listed[name].node.at, "stale-expectation", message, hint)
            elif not _is_named_by_another_clause(listed[name], table, document):
                table.remove("properties", listed[name])


def _is_named_by_another_clause(column: Part, table: Part, document: Part) -> bool:
    holders = (document, *document.parts("schema"), *table.parts("properties"))
    clauses = [each.node.get(key) for each in holders for key in _NAMING if each.node is not column.node]
    names = "|".join(re.escape(str(column.node[key])) for key in ("name", "physicalName") if key in column.node)
    return any(re.search(rf"\b({names})\b", text, re.IGNORECASE) for text in _texts(clauses))


def _texts(node: Any) -> list[str]:
    """Lists a node's text values.

    It leaves out keys and the option `expects`, as a column can be called `id` or `value`.
    """
    if isinstance(node, dict):
        node = [value for key, value in node.items() if key not in ("expects", "property")]
    return [text for item in node for text in _texts(item)] if isinstance(node, list) else [str(node or "")]
