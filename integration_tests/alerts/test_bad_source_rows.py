"""The documented ways to let a source's bad row reach the model that holds it, with the source's owner still told."""

import re

import pytest
import yaml
from click.testing import CliRunner

from dbt_odcs.cli import cli
from harness.inboxes import inbox
from harness.loads import DAY, ID, add_model, incremental, load, rows_of
from harness.project import REPOSITORY, contract, options

GUIDE = (REPOSITORY / "docs/guides/customize-contracts.md").read_text(encoding="utf-8")


def block(holding):
    return yaml.safe_load(next(text for text in re.findall(r"(?ms)^```\w+\n(.*?)^```", GUIDE) if holding in text))


@pytest.mark.parametrize("way", ["severity", "tolerance"])
def test_the_model_holds_the_row_and_the_sources_owner_is_warned(new_project, monkeypatch, way):
    (amount,) = block("# The source's contract")
    settings = {"alerts": [{"url_env": "STOREFRONT", "owner": "storefront"}]}
    if way == "tolerance":
        del amount["customProperties"]
        settings |= block("tolerances:")
    project = new_project("duckdb", settings=settings)
    source = {"customProperties": options(source={"name": "shop", "schema": "main"}), "team": {"name": "storefront"}}
    project.write("contracts/raw_orders.yaml", contract("raw_orders", [ID, amount, DAY], **source))
    add_model(project, "orders", on_violation="quarantine", max_quarantined_percent=60)
    config = incremental("delete+insert", "id")
    project.write(
        "models/orders.sql", f"{{{{ config({config}) }}}} select * from {{{{ source('shop', 'raw_orders') }}}}"
    )
    project.generate()
    load(project, [(1, 5, 1), (2, -5, 1)], "raw_orders")

    assert project.dbt("build").statuses["shop_raw_orders_quality"] == "warn"
    assert (rows_of(project, "orders"), rows_of(project, "orders__quarantine")) == ([(1, 5, 1)], [(2, -5, 1)])
    with inbox() as storefront:
        monkeypatch.setenv("STOREFRONT", storefront.address)
        CliRunner().invoke(cli, ["notify", "--project-dir", str(project.root)])
        (sent,) = storefront.take()
    assert sent["title"].startswith("Warning: raw_orders") and "[amount.minimum]" in sent["message"]

    project.warehouse.sql("alter table raw_orders drop column day")
    assert project.dbt("build", expect=1).statuses["orders.v1"] == "skipped"
