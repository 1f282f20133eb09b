"""The guide's own code on the real Cosmos and Dagster: a blocked build, and its alert from the history table."""

import pytest
import yaml

from exports.documented import block
from exports.test_recipes import shell
from harness.asking import ask
from harness.environments import program
from harness.inboxes import inbox
from harness.loads import AMOUNT, DAY, ID, add_model, load, tables_of
from harness.pages import pages_of
from harness.project import options

GUIDE = "guides/orchestrators.md"
SETTINGS = {"on_violation": "block", "history": True, "alerts": [{"url_env": "DATA_ALERTS"}]}
NO_TELEMETRY = {
    "AIRFLOW__USAGE_DATA_COLLECTION__ENABLED": "false",
    "AIRFLOW__COSMOS__ENABLE_TELEMETRY": "false",
    "DAGSTER_DISABLE_TELEMETRY": "1",
}
KEYS = """
import json
from dagster_dbt import DagsterDbtTranslator

nodes = json.load(open("target/manifest.json"))["nodes"]
models = [node for node in nodes.values() if node["resource_type"] == "model"]
print(sorted(DagsterDbtTranslator().get_asset_key(node).path for node in models))
"""


def shop(project):
    """`orders` has a relationship to `customers`, and reads it."""
    project.write("profiles.yml", {"shop": {"target": "prod", "outputs": {"prod": project.warehouse.profile}}})
    add_model(project, "customers", source="raw_customers")
    add_model(project, "orders", columns=(ID, AMOUNT, {**DAY, "relationships": [{"to": "customers.id"}]}))
    project.write("models/orders.sql", project.read("models/orders.sql") + " -- {{ ref('customers') }}")
    project.generate()
    load(project, [(1, 1, 1)], "raw_customers")
    load(project, [(1, 10, 1)])
    return project


def assert_blocks_and_alerts(project, command, tool, **variables):
    """The first run on an empty warehouse builds `customers`, and blocks `orders`."""
    load(project, [(1, -10, 1)])
    with inbox() as owner:
        variables |= {**NO_TELEMETRY, "SHOP_DIR": str(project.root), "DATA_ALERTS": owner.address}
        code, output = shell(project, command, tool, **variables)
        assert (code != 0, owner.titles()) == (True, ["Build blocked: orders 1.0.0 (shop, prod)"]), output[-6000:]
    assert {"customers", "orders"} & tables_of(project) == {"customers"}
    assert not list(project.root.glob("target/run"))


@pytest.mark.extended
def test_cosmos(new_project, tmp_path):
    project = shop(new_project("duckdb", settings=SETTINGS))
    (tmp_path / "dags").mkdir()
    (tmp_path / "dags/shop_dag.py").write_text(block(GUIDE, "shop_dag.py"))
    command = "airflow db migrate; airflow dags test shop"
    variables = {"AIRFLOW_HOME": str(tmp_path), "AIRFLOW__CORE__LOAD_EXAMPLES": "false"}
    assert_blocks_and_alerts(
        project, command, program("cosmos", "airflow"), AIRFLOW__COSMOS__CACHE_DIR=str(tmp_path), **variables
    )


@pytest.mark.extended
def test_dagster(new_project, tmp_path):
    project = shop(new_project("duckdb", settings=SETTINGS))
    project.write("definitions.py", block(GUIDE, "definitions.py"))
    (tmp_path / "dagster.yaml").write_text("telemetry: {enabled: false}")
    project.dbt("parse")
    command = "dagster asset materialize -f definitions.py --select '*'"
    assert_blocks_and_alerts(project, command, program("dagster", "dagster"), DAGSTER_HOME=str(tmp_path))


@pytest.mark.extended
def test_adopt_names_a_changed_asset_key_and_the_fix_keeps_it(new_project):
    project = new_project("duckdb")
    project.write("models/customers.sql", "{{ config(schema='sales') }} select 1 as id")
    project.write("models/plain.sql", "select 1 as id")
    project.write("keys.py", KEYS)

    def keys():
        project.dbt("parse")
        return shell(project, "python keys.py", program("dagster", "dagster"), **NO_TELEMETRY)[1].splitlines()[-1]

    project.dbt("run")
    before = keys()
    output = ask(project, "adopt", "customers", "plain")
    assert "`sales/customers` becomes `customers`" in output
    assert "`plain` becomes" not in output
    assert keys() != before

    written = yaml.safe_load(project.read("contracts/customers.odcs.yaml"))
    written["schema"][0]["customProperties"] = options(
        config={"meta": {"dagster": {"asset_key": ["sales", "customers"]}}}
    )
    project.write("contracts/customers.odcs.yaml", written)
    project.generate()
    assert keys() == before


@pytest.mark.parametrize("history", [True, False])
def test_one_node_for_each_call_reports_no_error_for_a_child_that_is_not_built(new_project, history):
    project = shop(new_project("duckdb", settings={**SETTINGS, "history": history}))
    run = project.dbt("build", "--select", "customers", expect=None)
    assert "orders_v1_day_relationship" in run.statuses
    assert "Nothing began or ended" in project.odcs("notify", "--dry-run").stdout
    assert pages_of(project)["orders"].badge == "Not checked"

    # A table that is missing when it is tested on its own is an error.
    project.dbt("test", "--select", "orders", expect=1)
    assert pages_of(project)["orders"].data["status"] in ("error", "fail")
