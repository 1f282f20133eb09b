import html
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from exporting import AWKWARD, column, export, write_contract
from harness.environments import environment, program
from harness.project import contract

pytestmark = pytest.mark.extended

URL = "https://example.com/contracts/orders.yaml"
MARKUP = [
    '--8<-- "mkdocs.yml"',
    "<script>alert(1)</script>",
    "![a](missing.png)",
    "{% dot a.svg digraph {} %}",
    "# _h_",
]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backstage")
    links = {
        "authoritativeDefinitions": [{"type": "canonicalUrl", "url": URL}],
        "support": [{"channel": "#orders", "url": "not an address"}],
    }
    write_contract(folder, contract("orders", [column("id")], status="deprecated", tags=["PII", "a_b"], **links))
    write_contract(folder, contract("orders", [column("id")], version="2.0.0", status="draft"), "v2.yaml")
    properties = [column(f"c{number}", description=text) for number, text in enumerate([AWKWARD, *MARKUP])]
    odd = contract("index", properties, description={"purpose": "\n\n".join(MARKUP)}, team={"name": "Sales & Ops"})
    odd["schema"].append({"name": MARKUP[1]})
    write_contract(
        folder, odd | {"id": "urn:" + "long:" * 30, "name": MARKUP[1], "tags": ["é" * 90, "!"]}, "o d-->d.yaml"
    )
    exported = export(folder, "backstage")
    assert exported.messages() == [
        "The backstage export lacks the link `not an address`: it is not a full web or mail address"
    ]
    return exported.out


def entities(out):
    location = yaml.safe_load((out / "catalog-info.yaml").read_text())
    files = sorted(file for target in location["spec"]["targets"] for file in out.glob(target))
    return [location, *(yaml.safe_load(file.read_text()) for file in files)]


def test_the_catalog_model_accepts_every_entity(out):
    found = entities(out)
    control = found[1] | {"metadata": {"name": "a", "tags": ["PII"]}}
    command = ["node", Path(__file__).with_name("validate_entities.js")]
    env = {**os.environ, "NODE_PATH": str(environment("backstage") / "node_modules")}
    done = subprocess.run(command, input=json.dumps([*found, control]), env=env, capture_output=True, text=True)
    *verdicts, of_control = done.stdout.splitlines()
    assert verdicts == ["valid"] * 4 and "tags.0" in of_control, done.stderr


def test_an_entity_has_owner_lifecycle_and_the_contract(out):
    _, first, second, odd = entities(out)
    assert [(each["spec"]["owner"], each["spec"]["lifecycle"]) for each in (first, second, odd)] == [
        ("checkout", "deprecated"),
        ("checkout", "experimental"),
        ("sales-ops", "production"),
    ]
    assert first["metadata"]["links"] == [{"url": URL, "title": "Data contract"}]
    assert (out / first["metadata"]["annotations"]["dbt-odcs/contract"]).read_text() == first["spec"]["definition"]


def test_mkdocs_builds_each_site_strictly_and_text_stays_text(out, tmp_path):
    for config in sorted(out.glob("*/mkdocs.yml")):
        command = [
            program("techdocs", "mkdocs"),
            "build",
            "--strict",
            "-f",
            config,
            "-d",
            tmp_path / config.parent.name,
        ]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    (site,) = tmp_path.glob("urn-*")
    assert not any(MARKUP[1] in page.read_text() for page in site.rglob("*.html"))
    for page, texts in (("index.html", MARKUP), ("index-2/index.html", [" ".join(AWKWARD.split()), *MARKUP])):
        shown = {html.unescape(text) for text in re.findall("<(?:td|p)>([^<]*)</", (site / page).read_text())}
        assert set(texts) <= shown
