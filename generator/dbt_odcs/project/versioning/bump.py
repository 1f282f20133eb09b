"""Starts the next major version: a draft copy of a contract and of its models' SQL."""

import posixpath
import re
from dataclasses import replace
from typing import Any

from dbt_odcs.dbt.facts import ModelFile, ProjectFacts
from dbt_odcs.dbt.nodes import BoundNode
from dbt_odcs.dbt.text import jinja_string
from dbt_odcs.diagnostics import CannotProceed, Location
from dbt_odcs.model import Contract, Status
from dbt_odcs.odcs.editing import Editor, KeyPath
from dbt_odcs.project.versioning.end_dates import end_date_entries
from dbt_odcs.project.versioning.revision import Revision, pin_refs, version_text

_LITERAL_ALIAS = re.compile(rb"""(\balias['"]?\s*[=:]\s*)(['"])([^'"\\\n]*)\2(?=\s*[,)}])""")


def bump(revision: Revision, name: str) -> tuple[str, bool]:
    """Gives the new version, and whether it is a copy. Every object of the contract moves with it."""
    versions = revision.versions_of(name)
    published = [node for node in versions if not node.retired and not node.contract.status.is_draft]
    newest = next((node for node in reversed(versions) if not node.retired), versions[-1])
    contract, nodes = newest.contract, revision.nodes_of(newest.contract)
    major = 1 + max(other.major for node in nodes for other in revision.versions_beside(node))
    if major == 1:
        return _leave_zero(revision, contract), False
    if contract.status.is_draft:
        message = f"Version {contract.version} of `{newest.name}` is still a draft, so it is free to change"
        hint = f"Edit it, then run `dbt-odcs promote {name}`{' to replace the published one' if published else ''}."
        raise CannotProceed.because(contract.where("status"), "draft-exists", message, hint)
    editor = revision.editor(contract)
    editor.drop_other_documents()
    version = version_text(contract.version, major, 0)
    editor.set(("version",), version)
    editor.set(("status",), Status.DRAFT.value)
    if not (editor.data.get("id") or editor.data.get("name")):
        editor.set(("id",), contract.id)  # it came from the file's name
    for index in reversed(end_date_entries(editor.data)):
        editor.remove(("slaProperties", index))
    for node in nodes:
        if not node.source:
            _copy_model(revision, editor, node, major)
    path = _next_path(contract, major)
    revision.claim(path)
    if revision.contract_folder(path) is None:
        message = f"The setting `contract_paths` would not find the draft, {path}"
        hint = "List the contract's folder there, in place of the file."
        raise CannotProceed.because(
            revision.project.settings.locations["contract_paths"], "missing-path", message, hint
        )
    revision.write(path, editor.content)
    return version, True


def _leave_zero(revision: Revision, contract: Contract) -> str:
    """0.x promised nothing, so 1.0.0 takes its place and keeps its table."""
    editor, version = revision.editor(contract), version_text(contract.version, 1, 0)
    editor.set(("version",), version)
    revision.write(contract.path, editor.content)
    for node in revision.nodes_of(contract):
        for file in revision.facts.model_files.values():
            if (node.name, "0") in file.refs and not node.source:
                message = f"This model pins version 0 of `{node.name}`, which becomes version 1"
                revision.diagnostics.warn(Location(file.path), "pinned-ref", message, "Change the ref to `v=1`.")
    return version


def _next_path(contract: Contract, major: int) -> str:
    folder, name = posixpath.split(contract.path)
    marker = rf"(?<![^-_.])(?:{re.escape(str(contract.version))}|(v){contract.version.major}(?:\.\d+)*)(?=[-_.])"
    renamed = re.sub(
        marker, lambda found: f"v{major}" if found[1] else version_text(contract.version, major, 0), name, count=1
    )
    return posixpath.join(folder, renamed if renamed != name else name.replace(".", f"_v{major}.", 1))


def _copy_model(revision: Revision, editor: Editor, node: BoundNode, major: int) -> None:
    place: KeyPath = ("schema", _position(editor.data["schema"], node))
    stem = f"{node.name}_v{major}"
    table = f"{re.sub(rf'_v{node.major}$', '', node.table_name)}_v{major}" if node.table_name else stem
    if node.table.physical_name:
        if not editor.data["schema"][place[1]].get("name"):
            editor.set((*place, "name"), node.table.name)
        editor.set((*place, "physicalName"), table)
        if node.table.name != node.name and node.table.options.model is None:
            _set_option(editor, place, ("model",), node.name)  # the physicalName may be what found the model
    if node.file is None:
        return
    if node.table.options.defined_in is not None:
        _set_option(editor, place, ("defined_in",), stem)
    folder, suffix = posixpath.dirname(node.file.path), posixpath.splitext(node.file.path)[1]
    copy = replace(node.file, path=posixpath.join(folder, stem + suffix))
    revision.claim(copy.path)
    code = revision.read(node.file.path)
    for sibling in revision.nodes_of(node.contract):
        if sibling is not node and sibling.file:
            code = pin_refs(code, revision.facts.name, sibling.name, major, instead_of=node.major)
    if "alias" in node.file.config:
        code = _with_alias(code, node, table)
    inherited = revision.facts.project_config(copy, node.name, major).get("alias", stem)
    if "alias" in node.table.options.config or (inherited != table and "alias" not in node.file.config):
        _set_option(editor, place, ("config", "alias"), table)
    for key, value in _config_of_one_version(revision.facts, node, copy, major).items():
        _set_option(editor, place, ("config", key), value)
    revision.write_model(copy, code)


def _config_of_one_version(facts: ProjectFacts, node: BoundNode, copy: ModelFile, major: int) -> dict[str, Any]:
    """What dbt_project.yml sets for just the old version, or its file. The copy would miss it."""
    assert node.file is not None
    config = facts.config_block(*copy.folders, node.name, f"v{node.major}")
    config |= facts.config_by_file_name(node.file, node.name)
    settled = {*node.file.config, *node.table.options.config, "alias", "enabled", "access"}
    settled |= {*facts.config_block(*copy.folders, node.name, f"v{major}"), *facts.config_by_file_name(copy, node.name)}
    return {key: value for key, value in config.items() if key not in settled}


def _position(objects: list[Any], node: BoundNode) -> int:
    names = [(each.get("name") or each.get("physicalName") or "").strip() if each else "" for each in objects]
    if node.table.name not in names:
        hint = f"Run `dbt-odcs migrate {node.contract.path}` first."
        raise CannotProceed.because(node.table.at, "older-format", "This object is in an older format", hint)
    return names.index(node.table.name)


def _with_alias(code: bytes, node: BoundNode, table: str) -> bytes:
    old = (node.table_name or "").encode()
    start = re.search(rb"\bconfig\s*\(", code)
    for found in _LITERAL_ALIAS.finditer(code, start.end() if start else 0):
        if found[3] == old:
            edited = code[: found.start(3)] + table.encode() + code[found.end(3) :]
            if node.file and replace(node.file, text=edited.decode(errors="replace")).config["alias"] == table:
                return edited
    # The alias is computed. Of two `config()` calls, the later wins.
    newline = b"\r\n" if b"\r\n" in code else b"\n"
    return code + newline + f"{{{{ config(alias={jinja_string(table)}) }}}}".encode() + newline


def _set_option(editor: Editor, place: KeyPath, option: KeyPath, value: Any) -> None:
    """In the object's `dbt` custom property."""
    entries = editor.data["schema"][place[1]].get("customProperties") or []
    ours = [index for index, entry in enumerate(entries) if str((entry or {}).get("property")).lower() == "dbt"]
    holding = [index for index in ours if option[0] in entries[index]["value"]]
    if ours:
        editor.set((*place, "customProperties", (holding or ours)[-1], "value", *option), value)
        return
    for key in reversed(option):
        value = {key: value}
    editor.set((*place, "customProperties", len(entries)), {"property": "dbt", "value": value})
