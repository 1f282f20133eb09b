"""Starts the next major version: a draft copy of a contract and of its models' SQL."""

import posixpath
import re
from dataclasses import replace
from typing import Any

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.syntax.escaping import jinja_string
from dbt_odcs.dbt.user_project.facts import ModelFile, ProjectFacts
from dbt_odcs.diagnostics import CannotProceed, Location
from dbt_odcs.model import Contract, Status
from dbt_odcs.odcs.editing.parts import Part
from dbt_odcs.project.commands.versioning.end_dates import remove_end_dates
from dbt_odcs.project.commands.versioning.revision import Revision, pin_refs, version_text
from dbt_odcs.project.files.contracts import position_in_paths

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
    if contract.is_internal:
        message = f"`{newest.name}` is internal, so it is free to change, and needs no second version"
        hint = f"Edit {contract.path}. To publish it, remove the option `internal`."
        raise CannotProceed.because(contract.where("customProperties"), "internal-contract", message, hint)
    if contract.status.is_draft:
        message = f"Version {contract.version} of `{newest.name}` is still a draft, so it is free to change"
        hint = f"Edit it, then run `dbt-odcs promote {name}`{' to replace the published one' if published else ''}."
        raise CannotProceed.because(contract.where("status"), "draft-exists", message, hint)
    editor = revision.editor(contract).only(contract.at)
    document, version = editor.document(), version_text(contract.version, major, 0)
    document.set("version", version)
    document.set("status", Status.DRAFT.value)
    if not (document.node.get("id") or document.node.get("name")):
        document.set("id", contract.id)  # it came from the file's name
    remove_end_dates(document, contract)
    for node in nodes:
        if node.kind == "model":
            _copy_model(revision, _object_of(document, node), node, major)
    path = _next_path(contract, major)
    revision.claim(path)
    if position_in_paths(revision.project, path) is None:
        message = f"The settings `contract_paths` and `exclude_paths` would not find the draft, {path}"
        hint = "List the contract's folder in place of the file, and exclude less."
        raise CannotProceed.because(
            revision.project.settings.locations.get("contract_paths", contract.at), "missing-path", message, hint
        )
    revision.write(path, editor.spliced())
    revision.copy_companion(contract.path, path)
    return version, True


def _leave_zero(revision: Revision, contract: Contract) -> str:
    """Turns a 0.x version into 1.0.0 in place. 0.x promised nothing, so 1.0.0 keeps its table."""
    editor, version = revision.editor(contract), version_text(contract.version, 1, 0)
    editor.document(contract.at).set("version", version)
    revision.write(contract.path, editor.spliced())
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


def _copy_model(revision: Revision, part: Part, node: BoundNode, major: int) -> None:
    stem = f"{node.name}_v{major}"
    table = f"{re.sub(rf'_v{node.major}$', '', node.table_name)}_v{major}" if node.table_name else stem
    if node.table.physical_name:
        if not part.node.get("name"):
            part.set("name", node.table.name)
        part.set("physicalName", table)
        if node.table.name != node.name and node.table.options.model is None:
            part.set_option("model", node.name)  # the physicalName may be what found the model
    if node.file is None:
        return
    if node.table.options.defined_in is not None:
        part.set_option("defined_in", stem)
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
        part.set_config("alias", table)
    for key, value in _config_of_one_version(revision.facts, node, copy, major).items():
        part.set_config(key, value)
    revision.write_model(copy, code)


def _config_of_one_version(facts: ProjectFacts, node: BoundNode, copy: ModelFile, major: int) -> dict[str, Any]:
    """What dbt_project.yml sets for just the old version, or its file. The copy would miss it."""
    assert node.file is not None
    config = facts.config_block(*copy.folders, node.name, f"v{node.major}")
    config |= facts.config_by_file_name(node.file, node.name)
    settled = {*node.file.config, *node.table.options.config, "alias", "enabled", "access"}
    settled |= {*facts.config_block(*copy.folders, node.name, f"v{major}"), *facts.config_by_file_name(copy, node.name)}
    return {key: value for key, value in config.items() if key not in settled}


def _object_of(document: Part, node: BoundNode) -> Part:
    for part in document.parts("schema"):
        if (part.node.get("name") or part.node.get("physicalName") or "").strip() == node.table.name:
            return part
    hint = f"Run `dbt-odcs migrate {node.contract.path}` first."
    raise CannotProceed.because(node.table.at, "older-format", "This object is in an older format", hint)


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
