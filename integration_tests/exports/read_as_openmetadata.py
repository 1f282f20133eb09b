"""Prints what OpenMetadata's parsers make of a project. It runs in the environment `openmetadata`."""

import json
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from metadata.ingestion.source.database.dbt.dbt_service import DbtServiceSource
from metadata.ingestion.source.database.dbt.models import DbtFiles

sys.path.append(".")
from to_openmetadata import for_openmetadata

manifest, catalog, results = (
    json.loads(Path(f"target/{name}.json").read_bytes()) for name in ("manifest", "catalog", "build_results")
)
files = DbtFiles(dbt_manifest=manifest, dbt_catalog=catalog, dbt_run_results=[results])
# The source itself asks a server for its state, so its parsing step runs on a stand-in for `self`.
source = SimpleNamespace(context=SimpleNamespace(get=lambda: SimpleNamespace(dbt_file=files)))
for step in ("remove_manifest_non_required_keys", "remove_run_result_non_required_keys"):
    setattr(source, step, partial(getattr(DbtServiceSource, step), source))
(parsed,) = DbtServiceSource.get_dbt_objects(source)

nodes = parsed.dbt_manifest.nodes
found = {
    "owners": {name: node.meta.get("owner") for name, node in nodes.items() if name in parsed.dbt_catalog.nodes},
    "results": {nodes[each.unique_id].name: each.status.value for each in parsed.dbt_run_results[0].results},
    "contracts": {each.id: each.version for each in map(for_openmetadata, sys.argv[1:])},
}
print(json.dumps(found))
