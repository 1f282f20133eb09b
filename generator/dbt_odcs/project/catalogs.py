"""Reads the catalog.json that `dbt docs generate` writes."""

import json
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dbt_odcs.adopt.built import REBUILD, Columns, Relation, relation_of
from dbt_odcs.diagnostics import NOWHERE, CannotProceed


class WarehouseCatalog(NamedTuple):
    tables: dict[Relation, Columns]
    written_at: float  # in seconds since 1970


def read_catalog(file: Path) -> WarehouseCatalog:
    if not file.is_file():
        message = f"There is no {file}, so the real column types are unknown"
        raise CannotProceed.because(NOWHERE, "missing-catalog", message, REBUILD)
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
        raise CannotProceed.because(NOWHERE, "unreadable-catalog", message, REBUILD) from None
    return WarehouseCatalog(tables, written_at.timestamp())
