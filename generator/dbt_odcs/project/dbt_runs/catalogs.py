"""The real columns of a project's tables: from the warehouse, else from the catalog.json of `dbt docs generate`."""

import json
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dbt_odcs.adopt.built import RENEW, Columns, Relation, place_of, relation_of
from dbt_odcs.diagnostics import NOWHERE, CannotProceed, Diagnostics
from dbt_odcs.model.manifest import ManifestNode
from dbt_odcs.project.dbt_runs.warehouse import Warehouse

_ASK = "Pass the --target, --vars and --profiles-dir that you build with."
_MOST_NAMES = 100  # a command line's length is limited; without names, every table is described


class WarehouseCatalog(NamedTuple):
    tables: dict[Relation, Columns]
    written_at: float | None = None  # of the file, in seconds since 1970


def find_columns(
    nodes: Collection[ManifestNode], warehouse: Warehouse, file: Path, prefers_file: bool, diagnostics: Diagnostics
) -> WarehouseCatalog:
    """The warehouse's answer is current, and has each type in full. The file may be old, but needs no connection."""
    has_file = file.is_file()
    if not warehouse.has_package or (has_file and prefers_file):
        return _read_catalog(file)
    names = sorted({node.name for node in nodes})
    try:
        answer = warehouse.ask("_built_columns", _ASK, **({"names": names} if len(names) <= _MOST_NAMES else {}))
        tables: dict[Relation, Columns] = {relation_of(*place): dict(columns) for *place, columns in answer}
        # A node that dbt no longer has, or has under a new version, is named later.
        built = {place_of(node)[:2] for node in nodes if node.kind != "source"}
        if not has_file or not built or built & {place[:2] for place in tables}:
            return WarehouseCatalog(tables)
        reason = "the manifest is of another target"
    except CannotProceed as failure:
        if not has_file:
            raise
        reason = failure.diagnostics[0].message
    diagnostics.note(NOWHERE, "types-from-catalog", f"The types are those in {file.name}: {reason}", _ASK)
    return _read_catalog(file)


def _read_catalog(file: Path) -> WarehouseCatalog:
    if not file.is_file():
        message = f"The package is not installed and there is no {file}, so the real column types are unknown"
        raise CannotProceed.because(NOWHERE, "missing-catalog", message, "Run `dbt-odcs init` and `dbt deps`.")
    try:
        data = json.loads(file.read_bytes())
        tables: dict[Relation, Columns] = {}
        for table in (*data["sources"].values(), *data["nodes"].values()):
            place = table["metadata"]
            columns = sorted(table["columns"].values(), key=lambda column: column["index"])
            relation = relation_of(place.get("database"), place["schema"], place["name"])
            tables[relation] = {str(column["name"]): str(column["type"]) for column in columns}
        written_at = datetime.fromisoformat(data["metadata"]["generated_at"].replace("Z", "+00:00"))
    except (ValueError, RecursionError, KeyError, TypeError, AttributeError):
        message = f"{file} is damaged, or is not a catalog of dbt's"
        raise CannotProceed.because(NOWHERE, "unreadable-catalog", message, RENEW) from None
    return WarehouseCatalog(tables, written_at.timestamp())
