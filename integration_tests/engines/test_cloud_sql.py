"""The cloud warehouses cannot run here, so the SQL that the macros write for each clause case is parsed."""

import json
import re

import pytest
import sqlglot
import yaml
from sqlglot import exp

from dbt_odcs.dialects import DIALECTS
from engines.rendering import load_macros
from harness.cases import load_examples
from harness.project import DbtProject
from harness.warehouses import DuckDB

pytestmark = pytest.mark.extended

# How each catalog reports a type, by its vendor's documentation, where that is not our spelling.
REPORTED = {
    "snowflake": {
        "varchar": "VARCHAR(16777216)",
        "time": "TIME(9)",
        "timestamp_ntz": "TIMESTAMP_NTZ(9)",
        "timestamp_tz": "TIMESTAMP_TZ(9)",
    },
    "bigquery": {"string": "STRING(40)", "numeric": "NUMERIC(12, 2)", "array<int64>": "ARRAY<INT64>"},
    "databricks": {"struct<zip: string, floor_number: bigint>": "struct<zip:string,floor_number:bigint>"},
    "redshift": {
        "varchar": "character varying",
        "decimal": "numeric",
        "time": "time without time zone",
        "timestamp": "timestamp without time zone",
        "timestamptz": "timestamp with time zone",
    },
}


class Catalog:
    """Answers the macros' queries: a table's columns when asked for them, else a row of ones."""

    def __init__(self, adapter, models):
        self.adapter, self.models, self.statements = adapter, models, []

    def relation(self, call):
        name = re.search(r"\w+(?=')|^\w+$", call)[0]
        return ".".join(DIALECTS[self.adapter].identifier(part, True) for part in ("lake", "main", name))

    def run(self, sql):
        self.statements.append(sql)
        if not re.search("^describe|INFORMATION_SCHEMA|svv_all_columns", sql):
            return [[1, 1] if " as sent" in sql else [1] * max(1, len(re.findall(r" as m\d+", sql)))]
        name = next(word for word in re.findall(r"\w+", sql) if word in self.models)
        return [self._describe(column) for column in self.models[name]["columns"]]

    def _describe(self, column):
        name, type_, reported = column["name"], column["data_type"], REPORTED[self.adapter]
        if self.adapter == "redshift":
            base, sizes = type_.partition("(")[0], [*map(int, re.findall(r"\d+", type_)), None, None]
            return name, reported.get(base, base), sizes[0], *sizes[:2]
        name = name.upper() if self.adapter == "snowflake" and not column.get("quote") else name
        return name, reported.get(type_, type_)


@pytest.fixture(scope="module", params=REPORTED)
def rendered(request, tmp_path_factory):
    """The adapter, the SQL, each check's result by model and clause, and what `explain` says."""
    adapter, root = request.param, tmp_path_factory.mktemp("cloud")
    project = DbtProject(root, DuckDB(root), settings={"adapters": [adapter]})
    for example in {example.case["id"]: example for example in load_examples("duckdb")}.values():
        project.write(f"contracts/{example.name}.yaml", example.contract())
    project.generate("--scaffold")
    files = root.glob("models/*.generated.yml")
    entries = [entry for file in files for entry in yaml.load(file.read_text(), yaml.CSafeLoader).get("models", [])]
    catalog = Catalog(adapter, {entry["name"]: entry for entry in entries})
    macros, results = load_macros(adapter, catalog.run), {}
    for entry in entries:
        for test in entry["data_tests"]:
            [(name, body)] = test.items()
            if name.startswith("dbt_odcs."):
                found = run_test(macros, catalog, entry, name.removeprefix("dbt_odcs."), body["arguments"])
                catalog.statements.append(macros._test_result({"name": entry["name"]}, found))
                results |= {(entry["name"], result["clause"]): result for result in found}
    clauses = json.loads(project.odcs("explain", "--format", "json").stdout)["clauses"]
    return adapter, catalog, results, clauses


def run_test(macros, catalog, entry, name, arguments):
    relation = catalog.relation(entry["name"])
    if name == "contract_drift":
        node = {"config": entry["config"], "columns": {column["name"]: column for column in entry["columns"]}}
        return macros._drift_results(relation, node, arguments)
    spec = getattr(macros, f"_{name}_spec")(arguments, *[relation] * (name == "completeness"))
    for check in spec["checks"]:
        check.update({"to": catalog.relation(check["to"])} if "to" in check else {})
        check.get("tables", {}).update({key: catalog.relation(call) for key, call in check.get("tables", {}).items()})
    return macros._evaluate(relation, spec, {})


def test_every_statement_parses(rendered):
    adapter, catalog, _, _ = rendered
    assert len(catalog.statements) > 300
    for sql in set(catalog.statements):
        # sqlglot lacks Databricks' `describe query`, which the tests run on Spark.
        tree = sqlglot.parse_one(sql.removeprefix("describe query"), read=DIALECTS[adapter].sqlglot)
        assert isinstance(tree, exp.Query | exp.Describe), sql


@pytest.mark.parametrize("adapter", REPORTED)
def test_the_rows_of_history_parse(adapter):
    macros, read = load_macros(adapter, None), DIALECTS[adapter].sqlglot
    sql = macros._literal_rows(macros._history_columns(), [{"message": "it's a\\", "measured": 1.5}, {}])
    tree = sqlglot.parse_one(f"{sql} where checked_at < {macros._history_templates()['utc_now']}", read=read)
    assert "it's a\\" in [literal.this for literal in tree.find_all(exp.Literal)]
    assert bool(tree.find(exp.Values)) == (adapter in ("snowflake", "databricks"))


def test_redshift_inherits_nothing_from_postgres():
    names = vars(load_macros("redshift", None))
    assert [name for name in names if name.replace("postgres__", "redshift__") not in names] == []


def test_every_type_parses(rendered):
    adapter, catalog, _, _ = rendered
    for type_ in {column["data_type"] for model in catalog.models.values() for column in model["columns"]}:
        parsed = exp.DataType.build(type_, dialect=DIALECTS[adapter].sqlglot)
        assert parsed.this is not exp.DataType.Type.USERDEFINED


def test_a_table_with_the_generated_types_has_no_drift(rendered):
    drift = [result for result in rendered[2].values() if result["check"] in ("column", "extra")]
    assert drift
    assert [result["message"] for result in drift if result["status"] != "pass"] == []


def test_the_macros_skip_exactly_what_explain_calls_not_enforced(rendered):
    adapter, _, results, clauses = rendered
    unenforced = {(clause["node"], clause["id"]) for clause in clauses if clause["status"] == "not_enforced"}
    assert {key for key, result in results.items() if result["status"] == "skipped"} == unenforced
    assert bool(unenforced) == (adapter == "redshift")
    assert [key for key, result in results.items() if "cannot be checked" in (result["message"] or "")] == []
    assert not unenforced & {(clause["node"], clause["id"]) for clause in clauses if clause["status"] == "enforced"}
