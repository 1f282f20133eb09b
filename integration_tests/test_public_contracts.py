"""Other people's contracts generate, build, and run their checks. `pytest -m extended -s` prints the figures."""

import json
from collections import Counter

import pytest
import yaml

from harness.project import PUBLIC_CONTRACTS

pytestmark = [
    pytest.mark.extended,
    pytest.mark.skipif(not PUBLIC_CONTRACTS.is_dir(), reason="the public contracts are absent"),
]

MUST_BUILD = (
    "main__docs__examples__all__full-example.odcs.yaml",
    "main__docs__examples__data-types__all-data-types.odcs.yaml",
    "main__docs__examples__all__postgresql-adventureworks-contract.odcs.yaml",
    "examples__orders__orders.odcs.yaml",
)


def entries(holder, *keys):
    """Pairs of a name and an entry, in any of the formats. The product's own reader is not asked."""
    value = next((holder[key] for key in keys if holder.get(key)), [])
    if isinstance(value, dict):
        return list(value.items())
    return [(entry.get("name") or entry.get("table") or entry.get("column"), entry) for entry in value]


def tables_of(file):
    """Each object's table name and column names, in lower case."""
    document = yaml.load(file.read_bytes(), yaml.CBaseLoader)
    tables = {}
    for name, table in entries(document, "schema", "dataset", "models"):
        columns = entries(table, "properties", "columns", "fields")
        if names := [(column.get("physicalName") or name).lower() for name, column in columns]:
            tables[name.lower()] = ((table.get("physicalName") or name).lower(), names)
    return tables


def batches(corpus):
    """As few projects as the names allow."""
    projects = []
    for file, tables in corpus.items():
        names = {*tables, *(physical for physical, _ in tables.values())}
        project = next((each for each in projects if names.isdisjoint(each[0])), None)
        if project is None:
            projects.append(project := (set(), []))
        project[0].update(names)
        project[1].append(file)
    return [files for _, files in projects]


def generate(project, files, faults):
    """Generates without the files that are refused."""
    for file in files:
        project.write(f"contracts/{file.name}", file.read_text(encoding="utf-8"))
    report = json.loads(project.generate("--scaffold", "--format", "json", expect=None).stdout)
    errors = [each for each in report["diagnostics"] if each["severity"] == "error"]
    for error in errors:
        assert error["rule"] != "internal-error" and error["line"], error
        faults[error["path"].removeprefix("contracts/")] = error["message"]
        (project.root / error["path"]).unlink(missing_ok=True)
    if errors:
        project.generate("--scaffold")


def build(project, corpus, faults, sql_rules):
    run = project.dbt("build", expect=None)
    assert run.results, run.output[-3000:]
    nodes = project.manifest["nodes"]
    live = {}
    for table, column in project.warehouse.sql(
        "select table_name, column_name from information_schema.columns"
        " where table_schema = 'main' order by ordinal_position"
    ):
        live.setdefault(table.lower(), []).append(column.lower())
    built = {name: [] for name in corpus}
    for result in run.results:
        node = nodes[result["unique_id"]]
        if node["resource_type"] not in ("model", "test"):
            continue
        model = nodes[node.get("attached_node") or node["unique_id"]]
        header = project.read(model["patch_path"].partition("://")[2]).partition("# Do not edit")[0]
        (name,) = (name for name in corpus if f"contracts/{name}\n" in header)
        checks = (node.get("test_metadata") or {}).get("kwargs", {}).get("checks", [])
        if any(check.get("check") == "sql" for check in checks):
            sql_rules[name, node["name"]] = result["message"] if result["status"] == "error" else None
        elif result["status"] in ("error", "skipped") or (
            result["status"] == "fail" and node["name"].endswith("drift")
        ):
            faults[name] = f"{node['name']}: {result['message']}"
        elif node is model and model["config"]["contract"]["enforced"]:
            built[name].append(live[model["alias"].lower()])
    for name, tables in corpus.items():
        if sorted(built[name]) != sorted(columns for _, columns in tables.values()):
            faults.setdefault(name, "its tables and columns were not all built")


def test_the_public_contracts_build(new_project, adapter):
    corpus = {file: tables for file in sorted(PUBLIC_CONTRACTS.glob("*/*.y*ml")) if (tables := tables_of(file))}
    faults, sql_rules = {}, {}
    for files in batches(corpus):
        project = new_project(adapter)
        generate(project, files, faults)
        if accepted := {file.name: corpus[file] for file in files if file.name not in faults}:
            build(project, accepted, faults, sql_rules)
    outcomes = Counter("error" if message else "ran" for message in sql_rules.values())
    print(f"\n{adapter}: {len(corpus) - len(faults)} of {len(corpus)} files; SQL rules: {dict(outcomes)}")
    for place, message in [*faults.items(), *sql_rules.items()]:
        if message:
            print(place, " ".join(message.split())[:300])
    assert set(MUST_BUILD) <= {file.name for file in corpus} - faults.keys()
    assert len(faults) <= 0.05 * len(corpus), faults
