import json

import jsonschema_rs
import pytest
import yaml
from click.testing import CliRunner

from dbt_odcs.cli import cli
from rule_fixtures import contract_text

SCHEMA = jsonschema_rs.validator_for(json.loads(CliRunner().invoke(cli, ["schema"]).stdout))


@pytest.mark.parametrize(
    ("scope", "value", "is_valid"),
    [
        ("contract", "on_violation: block, source: shop, expects: {id: orders, version: 1}", True),
        ("object", "window: {column: loaded_at, last: 3d}, max_row_change: 20, source: {name: a, schema: b}", True),
        ("property", "severity: {enum: warn}, quote: true, constraints: [{type: check}]", True),
        ("level", "compare_to: {model: a, columns: [id]}, warn_after: 2h", True),
        ("contract", "on_violation: blocks", False),
        ("object", "window: {column: loaded_at}", False),
        ("object", "mask: hash", False),
        ("property", "quote: 1", False),
        ("nested", "data_typ: json", False),
        ("level", "filter: x", False),
    ],
)
def test_it_knows_each_option_where_it_belongs(scope, value, is_valid):
    keys = f"customProperties: [{{property: dbt, value: {{{value}}}}}, {{property: other, value: {{any: 1}}}}]"
    keys = {"level": f"property: latency, value: 1, {keys}", "nested": f"logicalType: array, items: {{{keys}}}"}.get(
        scope, keys
    )
    text = contract_text(scope.replace("nested", "property"), keys, extra="status: active")
    assert SCHEMA.is_valid(yaml.safe_load(text)) == is_valid


def test_the_standard_still_applies():
    assert not SCHEMA.is_valid(yaml.safe_load(contract_text("property", "requird: true", extra="status: active")))
