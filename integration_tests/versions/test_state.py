"""dbt's own `state:modified`, which refuses changes to a versioned model that it takes for breaking."""

import re
import shutil

import pytest

from harness.dbt_process import REPOSITORY
from harness.project import contract

pytestmark = pytest.mark.extended
ID = {"name": "id", "physicalType": "integer", "primaryKey": True, "description": "{{ text }}"}
NOTE = {"name": "note", "physicalType": "varchar(9)"}


def test_allowed_changes_pass_and_no_change_selects_nothing(project):
    def modified_models():
        run = project.dbt("build", "--select", "state:modified", "--state", "state")
        shutil.copy(project.root / "target/manifest.json", project.root / "state")
        return set(run.statuses)

    project.configure(adapters=["duckdb", "postgres"])
    project.write("contracts/orders.yaml", contract("orders", [ID]))
    project.write("models/orders.sql", "select 1 as id")
    project.generate()
    project.dbt("build", "--target-path", "state")

    project.odcs("bump", "orders")
    assert "orders.v2" in modified_models()
    project.odcs("promote", "orders")
    assert {"orders.v1", "orders.v2"} <= modified_models()

    (project.root / "models/orders.generated.yml").unlink()
    project.generate()
    assert modified_models() == set()

    project.write("contracts/orders_v2.yaml", contract("orders", [ID, NOTE], version="2.1.0"))
    project.write("models/orders_v2.sql", "select 1 as id, cast('a' as varchar(9)) as note")
    project.generate()
    assert modified_models() == {"orders.v2", "orders_v2_drift", "orders_v2_quality"}

    project.write("contracts/orders_v2.yaml", contract("orders", [ID, {**NOTE, "enum": ["a"]}], version="2.2.0"))
    project.generate()
    assert {"orders_v2_quality"} <= modified_models() <= {"orders.v2", "orders_v2_drift", "orders_v2_quality"}


def test_the_documented_selectors_build_a_widened_type(project):
    page = (REPOSITORY / "docs/guides/pull-requests.md").read_text("utf-8")
    selectors = re.findall(r"state:\S+", re.search(r"(?s)dbt build --state prod/(.*?)```", page)[1])
    project.write("models/orders.sql", "select cast(1 as {{ var('type', 'integer') }}) as id")
    project.write("models/other.sql", "select 1 as id")
    project.write("contracts/orders.yaml", contract("orders", [ID]))
    project.generate()
    project.dbt("parse", "--target-path", "state")
    project.write("contracts/orders.yaml", contract("orders", [{**ID, "physicalType": "bigint"}], version="1.1.0"))
    project.generate()
    run = project.dbt("build", "--state", "state", "--defer", "--vars", "type: bigint", "--select", *selectors)
    assert {"orders.v1", "orders_v1_drift"} <= run.statuses.keys() and "other" not in run.statuses
