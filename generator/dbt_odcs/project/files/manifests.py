"""Reads the manifest.json that dbt writes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dbt_odcs.diagnostics import NOWHERE, CannotProceed
from dbt_odcs.model.manifest import Manifest, ManifestNode, Ref
from dbt_odcs.project.files.root import Project

_HINT = "Run `dbt compile` in that project, and name its target/manifest.json."


def target_folder(project: Project, target_path: Path | str | None = None) -> Path:
    return project.root / (target_path or project.paths("target-path", "target")[0])


def manifest_in(target: Path) -> Manifest | None:
    return read_manifest(target / "manifest.json") if (target / "manifest.json").is_file() else None


def own_manifest(project: Project | None, named: Path | None = None) -> Manifest | None:
    """The one that the user named, else the one in the project's target folder, if it is there."""
    if named:
        return read_manifest(named)
    return manifest_in(target_folder(project)) if project else None


def read_manifest(file: Path) -> Manifest:
    try:
        data = json.loads(file.read_bytes())
        owners = {
            (group["package_name"], group["name"]): _owner(group.get("owner")) or group["name"]
            for group in (data.get("groups") or {}).values()
        }
        entries = {**data["nodes"], **data.get("sources", {}), **data.get("exposures", {})}
        nodes = {unique_id: _node(unique_id, entry, owners) for unique_id, entry in entries.items()}
        metadata = data["metadata"]
        return Manifest(metadata.get("project_name") or "", metadata.get("adapter_type") or "", nodes, data)
    except OSError as error:
        message = f"The manifest {file} cannot be read: {error.strerror}"
    except (ValueError, RecursionError) as error:
        message = f"The manifest {file} is not valid JSON: {error}"
    except (KeyError, TypeError, AttributeError):
        message = f"{file} is not a manifest of dbt 1.5 or later"
    raise CannotProceed.because(NOWHERE, "unreadable-manifest", message, _HINT)


def _node(unique_id: str, entry: Mapping[str, Any], group_owners: Mapping[tuple[str, str], str]) -> ManifestNode:
    config = entry.get("config") or {}
    meta = {**(entry.get("meta") or {}), **(config.get("meta") or {})}
    group = (entry["package_name"], entry.get("group") or config.get("group") or "")
    return ManifestNode(
        unique_id=unique_id,
        kind=entry["resource_type"],
        package=entry["package_name"],
        name=entry["name"],
        version=_version(entry.get("version")),
        path=(entry.get("original_file_path") or "").replace("\\", "/"),
        access=entry.get("access") or config.get("access"),
        owner=_owner(entry.get("owner")) or group_owners.get(group) or _owner(meta.get("owner")),
        schema=entry.get("schema"),
        identifier=entry.get("alias") or entry.get("identifier"),
        depends_on=tuple((entry.get("depends_on") or {}).get("nodes") or ()),
        refs=tuple(Ref(ref["name"], ref.get("package"), _version(ref.get("version"))) for ref in entry.get("refs", ())),
        compiled_sql=entry.get("compiled_code") if entry.get("language", "sql") == "sql" else None,
        raw=entry,
    )


def _version(value: object) -> str | None:
    return None if value in (None, "") else str(value)


def _owner(value: object) -> str | None:
    if isinstance(value, dict):
        name, email = _owner(value.get("name")), _owner(value.get("email"))
        return f"{name} <{email}>" if name and email and name != email else name or email
    if isinstance(value, list):
        return ", ".join(map(str, value)) or None
    return str(value) if value else None
