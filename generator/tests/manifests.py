"""Small manifests, with only what `lint` reads."""

import json


def model(name, sql=None, parents=(), columns=None, package="shop", kind="model", **keys):
    """`columns` gives each one's classification."""
    described = {column: {"meta": {"classification": label}} for column, label in (columns or {}).items()}
    return {
        "unique_id": f"{kind}.{package}.{name}" + (f".v{keys['version']}" if "version" in keys else ""),
        "resource_type": kind,
        "package_name": package,
        "name": name,
        "alias": name,
        "schema": "main",
        "original_file_path": f"models/{name}.sql",
        "compiled_code": sql,
        "depends_on": {"nodes": [parent["unique_id"] for parent in parents]},
        "columns": described,
        **keys,
    }


def write_manifest(file, *nodes, project="shop", adapter="duckdb"):
    metadata = {"project_name": project, "adapter_type": adapter}
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"metadata": metadata, "nodes": {node["unique_id"]: node for node in nodes}}))
    return str(file)
