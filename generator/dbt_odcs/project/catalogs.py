"""Reads the catalog.json that `dbt docs generate` writes, or asks the warehouse for the same."""

import json
import time
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dbt_odcs.adopt.built import REBUILD, Columns, Relation, relation_of
from dbt_odcs.diagnostics import NOWHERE, CannotProceed
from dbt_odcs.project.warehouse import Warehouse


class WarehouseCatalog(NamedTuple):
    tables: dict[Relation, Columns]
    written_at: float  # in seconds since 1970


def ask_for_catalog(warehouse: Warehouse) -> WarehouseCatalog:
    """What the file would hold, but with every type in full."""
    answer = warehouse.ask("_built_columns", REBUILD)
    return WarehouseCatalog({relation_of(*place): dict(columns) for *place, columns in answer}, time.time())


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
