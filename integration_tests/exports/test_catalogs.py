"""DataHub and OpenMetadata read the artifacts of one build, which has a breach."""

import json
import os
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from exporting import column
from exports.documented import block
from harness.environments import program
from harness.programs import require
from harness.project import REPOSITORY, contract

pytestmark = pytest.mark.extended


@pytest.fixture(scope="module")
def shop(new_project):
    project = new_project("duckdb")
    email = column("email", classification="restricted")
    total = column("total", "integer", logicalTypeOptions={"minimum": 0})
    ends = [{"property": "endOfSupport", "value": "2099-01-31"}]
    old = contract("orders", [email, total], status="deprecated", slaProperties=ends)
    project.write("contracts/orders.yaml", old)
    project.write(
        "contracts/orders_v2.yaml", contract("orders", [email, total | {"deprecated": True}], version="2.0.0")
    )
    project.write("models/orders.sql", "select 'a@example.com' as email, 1 as total")
    project.write("models/orders_v2.sql", "select 'a@example.com' as email, -1 as total")
    project.generate()
    project.dbt("build", expect=1)
    _, keep_results, write_catalog = map(shlex.split, block("guides/integrations.md", "artifacts.sh").splitlines())
    subprocess.run(keep_results, cwd=project.root, check=True)
    project.dbt(*write_catalog[1:])
    return project


def offline(project, tool, *command):
    """With no network at all: DataHub asks for its latest release even when its telemetry is off."""
    path = f"{program(tool, 'python').parent}{os.pathsep}{os.defpath}"
    env = {"PATH": path, "HOME": str(project.root), "DATAHUB_TELEMETRY_ENABLED": "false", "DO_NOT_TRACK": "1"}
    alone = [require("unshare"), "--map-root-user", "--net", *command]
    done = subprocess.run(alone, cwd=project.root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def test_datahub_gets_owner_classification_deprecation_and_results(shop):
    shop.write("datahub.yml", block("guides/integrations.md", "datahub.yml"))
    offline(shop, "datahub", "sh", "-ec", block("guides/integrations.md", "ingest.sh"))
    aspects = defaultdict(dict)
    for change in json.loads(shop.read("datahub.json")):
        aspects[change["entityUrn"]][change["aspectName"]] = change["aspect"]["json"]
    old, new = (
        aspects[f"urn:li:dataset:(urn:li:dataPlatform:dbt,warehouse.main.{table},PROD)"]
        for table in ("orders", "orders_v2")
    )

    def tags(entity):
        return [each["tag"].removeprefix("urn:li:tag:dbt:") for each in entity.get("globalTags", {}).get("tags", [])]

    assert [each["owner"] for each in old["ownership"]["owners"]] == ["urn:li:corpGroup:checkout"]
    assert (tags(old), tags(new)) == (["deprecated"], [])
    assert list(map(tags, new["schemaMetadata"]["fields"])) == [["restricted"], ["deprecated"]]
    results = {
        each["assertionInfo"]["description"]: each["assertionRunEvent"]["result"]["type"]
        for each in aspects.values()
        if "assertionInfo" in each
    }
    assert (results["orders_v1_quality"], results["orders_v2_quality"]) == ("SUCCESS", "FAILURE")


def test_openmetadata_parses_the_artifacts_and_the_contracts(shop):
    shop.write("to_openmetadata.py", block("guides/integrations.md", "to_openmetadata.py"))
    contracts = sorted((REPOSITORY / "integration_tests/shop/contracts").iterdir())
    script = Path(__file__).with_name("read_as_openmetadata.py")
    found = json.loads(offline(shop, "openmetadata", "python", script, *contracts))
    assert found["owners"]["model.shop.orders.v1"] == "checkout"
    assert (found["results"]["orders_v1_quality"], found["results"]["orders_v2_quality"]) == ("pass", "fail")
    assert list(found["contracts"]) == ["customers", "orders", "payments", "storefront"]
