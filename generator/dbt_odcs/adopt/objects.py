"""Writes the object-level parts of a model or source table: its location, config, owner and end date."""

import posixpath
from collections.abc import Mapping
from typing import Any

from dbt_odcs.adopt.annotations import add_config, add_description
from dbt_odcs.adopt.built import BuiltProject, is_latest, label_of
from dbt_odcs.adopt.entries import as_list, refusal
from dbt_odcs.adopt.subjects import Candidate
from dbt_odcs.dbt.binding.conflicts import access_of
from dbt_odcs.dbt.binding.groups import group_of
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.syntax.escaping import without_empty
from dbt_odcs.dbt.user_project.facts import ProjectFacts, is_dynamic
from dbt_odcs.odcs.editing.parts import Part
from dbt_odcs.odcs.editor_schema import SCHEMA_FILE
from dbt_odcs.odcs.legacy.drafts import API_VERSION
from dbt_odcs.odcs.yaml_text import Syntax, lines_of


def empty_contract(subject: Candidate, id_: str | None, folder: str) -> bytes:
    """`id_` is that of the model's other versions, if any has a contract."""
    document = {
        "apiVersion": API_VERSION,
        "kind": "DataContract",
        "id": id_ or label_of(subject.key),
        "name": label_of(subject.key),
        "version": Syntax(f"{subject.major}.{0 if subject.major else 1}.0"),
        "status": _status(subject),
        "schema": [{"name": subject.key[1].replace(".", "_")}],
    }
    schema = posixpath.relpath(posixpath.join(folder, SCHEMA_FILE), posixpath.dirname(subject.path) or ".")
    return "".join(f"{line}\n" for line in (f"# yaml-language-server: $schema={schema}", *lines_of(document))).encode()


def write_object(subject: Candidate, document: Part, table: Part, built: BuiltProject, facts: ProjectFacts) -> None:
    bound, entry = subject.bound, subject.entry
    present = bound.table if bound else None
    if bound is None:
        _add_team(subject, document, built)
        if subject.internal:
            document.set_option("internal", True)
    if entry.end_date and not (bound and bound.contract.end_date):
        if bound and len(bound.contract.tables) > 1:
            message = f"The `deprecation_date` of `{subject.label}` would also end the other objects of {subject.path}"
            raise refusal(subject.at, message, "Give the model a contract of its own, or remove the date.")
        document.add("slaProperties", {"property": "endOfSupport", "value": entry.end_date})
    if bound is None and "." in subject.key[1]:  # in a contract, a dot parts a schema from its table
        table.set_option("model", subject.key[1])
    config = dict(entry.config)
    if subject.key[0]:
        _place_source(subject, table)
    elif subject.node.kind == "model":
        _place_model(subject, table, facts)
        if subject.sets_collation and bound is None:
            table.set_option("extra_columns", "allow")
        config = _model_config(subject, built, facts)
    add_description(table, entry, present, subject.at)
    add_config(table, config, present, subject.at)


def _status(subject: Candidate) -> str:
    """Chooses the contract's status so that the same version stays the latest."""
    if is_latest(subject.node):
        return "active"
    if subject.major > int(subject.node.raw["latest_version"]):
        return "draft"
    return "deprecated" if subject.entry.end_date else "active"


def _add_team(subject: Candidate, document: Part, built: BuiltProject) -> None:
    raw = subject.node.raw
    groups = built.manifest.raw.get("groups") or {}
    group = groups.get(f"group.{subject.node.package}.{raw['config'].get('group') or raw.get('group')}") or {}
    owner = {**(raw.get("source_meta") or {}), **(raw.get("meta") or {}), **(raw["config"].get("meta") or {})}.get(
        "owner"
    )
    owner = {"name": owner} if isinstance(owner, str) else owner or group.get("owner")
    if isinstance(owner, Mapping) and (name := owner.get("name") or group.get("name") or owner.get("email")):
        members = [{"username": str(email), "role": "owner"} for email in as_list(owner.get("email"))]
        document.set("team", without_empty({"name": str(name), "members": members}))


def _place_source(subject: Candidate, table: Part) -> None:
    bound, identifier = subject.bound, str(subject.node.identifier)
    if is_dynamic(subject.entry.identifier):
        own = bound.table.options.plain().get("source", {}) if bound else {}
        table.set_option("source", {"name": subject.key[0], **own, "identifier": subject.entry.identifier})
        if subject.entry.quote is not None:
            table.set_option("quote", subject.entry.quote)
        return
    if not (bound and bound.source):
        table.set_option("source", subject.key[0])
    named = (bound.table.physical_name or bound.table.name) if bound else subject.key[1]
    if named != identifier and not (bound and bound.table.physical_name):
        table.set("physicalName", identifier)
    elif named.lower() != identifier.lower():
        message = (
            f"`{subject.label}` reads the table `{identifier}`, but the physicalName in {subject.path} is `{named}`"
        )
        raise refusal(subject.at, message, "Correct one of the two.")
    # dbt quotes a source's name unless it is told not to; the generator only where the name needs it.
    was_quoted = (subject.node.raw.get("quoting") or {}).get("identifier") is not False
    keeps_case = was_quoted and identifier != identifier.lower()
    if (subject.entry.quote or keeps_case) and not (bound and bound.table.options.quote):
        table.set_option("quote", True)


def _place_model(subject: Candidate, table: Part, facts: ProjectFacts) -> None:
    bound, name = subject.bound, subject.key[1]
    if bound is None and subject.materialization in ("table", "incremental", "view"):
        table.set("physicalType", "table" if subject.is_stored else "view")
    usual = f"{name}_v{subject.major}"
    is_found = subject.stem == usual or (subject.stem == name and usual not in facts.model_files)
    if not (bound.file and bound.file.path == subject.node.path if bound else is_found):
        table.set_option("defined_in", subject.stem)


def _model_config(subject: Candidate, built: BuiltProject, facts: ProjectFacts) -> dict[str, Any]:
    config, bound = dict(subject.entry.config), subject.bound
    if isinstance(config.get("contract"), dict):
        config["contract"] = {key: value for key, value in config["contract"].items() if key != "enforced"}
    by_status = "protected" if _status(subject) == "draft" else "public"
    if bound is None and not subject.internal and config.get("access") == by_status:
        del config["access"]
    file = facts.model_files[subject.stem]
    options = bound.table.options.config if bound else {}
    elsewhere = facts.project_config(file, subject.key[1], subject.major) | options | file.config
    generated = _generated_config(bound, subject.stem) if bound and bound.versioned else {}
    config = {key: value for key, value in config.items() if key in elsewhere or (key, value) not in generated.items()}
    visible = elsewhere | config
    # A macro can call config(), and the generator does not run macros.
    if "materialized" not in visible and subject.materialization not in ("view", "table"):
        config["materialized"] = subject.materialization
    return config if "alias" in visible or subject.keeps_its_name else config | _alias(subject, built)


def _generated_config(bound: BoundNode, stem: str) -> dict[str, Any]:
    """What the generator writes anyway, and `eject` leaves in an entry. In the contract it would outlast a `bump`."""
    return {
        "access": access_of(bound),
        "alias": stem,
        "group": group_of(bound),
        "latest_version_pointer": {"enabled": False},
        "on_schema_change": "append_new_columns",
    }


def _alias(subject: Candidate, built: BuiltProject) -> dict[str, str | None]:
    """Returns the config that keeps the table's name. Without it, the generator names the table after the SQL file."""
    node, macro = subject.node, built.macro("generate_alias_name")
    if macro is None or node.raw["config"].get("alias"):
        return {} if node.identifier == subject.stem else {"alias": node.identifier}
    if node.version or "version" not in macro:
        return {"alias": None}  # the macro gets what it got before, on every target
    if node.identifier == subject.stem:
        return {}
    message = f"`generate_alias_name` names the table `{node.identifier}`, and may rename it once it has a version"
    raise refusal(subject.at, message, f"Give `{node.name}` an `alias` for which the macro returns that name.")
