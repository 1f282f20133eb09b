import os
import subprocess
import sys
from pathlib import Path

import pytest

from exporting import column
from exports.documented import block
from harness.environments import program
from harness.project import contract

pytestmark = pytest.mark.extended


@pytest.fixture
def shop(new_project):
    project = new_project("duckdb")
    properties = [column("total", "integer", logicalTypeOptions={"minimum": 0})]
    project.write("contracts/orders.yaml", contract("orders", properties, version="1.2.0"))
    project.write("models/orders.sql", "select {{ env_var('TOTAL', '1') }} as total")
    project.generate()
    return project


def shell(project, script, tool, **variables):
    path = os.pathsep.join([str(tool.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {**os.environ, "PATH": path, "DBT_PROFILES_DIR": str(project.root), **variables}
    done = subprocess.run(["sh", "-ec", script], cwd=project.root, env=env, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_openlineage_events_carry_the_contract(shop):
    for name in ("openlineage.yml", "contracts_in_lineage.py"):
        shop.write(name, block("guides/integrations.md", name))
    code, output = shell(shop, block("guides/integrations.md", "build.sh"), program("openlineage", "dbt-ol"))
    assert code == 0, output
    _, printed = shell(shop, "python contracts_in_lineage.py", program("openlineage", "dbt-ol"))
    assert {"START orders 1.2.0", "COMPLETE orders 1.2.0"} == set(printed.splitlines())


def test_the_airflow_gate_stops_a_breach_and_lets_good_data_through(shop, tmp_path):
    (tmp_path / "dags").mkdir()
    (tmp_path / "dags/contract_gate.py").write_text(block("guides/integrations.md", "contract_gate.py"))
    variables = {
        "AIRFLOW_HOME": str(tmp_path),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__USAGE_DATA_COLLECTION__ENABLED": "false",
        "DBT_PROJECT_DIR": str(shop.root),
    }
    script, published = block("guides/integrations.md", "try.sh"), shop.root / "published"
    code, output = shell(shop, script, program("airflow", "airflow"), TOTAL="-1", **variables)
    assert code != 0 and "orders 1.2.0: total" in output and not published.exists(), output[-4000:]
    code, output = shell(shop, script.splitlines()[-1], program("airflow", "airflow"), **variables)
    assert code == 0 and published.exists(), output[-4000:]
