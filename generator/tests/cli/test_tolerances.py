import pytest
from click.testing import CliRunner

from dbt_odcs.cli import cli
from harness.project import contract, options

COLUMNS = [
    {"name": "id", "physicalType": "integer", "required": True},
    {"name": "code", "physicalType": "varchar(2)", "enum": [{"value": "DE"}]},
]
RULES = [
    {"id": "enough", "metric": "rowCount", "mustBeGreaterThan": 0},
    {"id": "own", "type": "custom", "engine": "dbt", "implementation": "is_fine"},
]


def tolerance(model="orders", clause="code.enum", **keys):
    return {"model": model, "clause": clause, "expires": "2099-01-31", "reason": "A refund {{ x }}", **keys}


@pytest.fixture
def shop(folder):
    folder.write("contracts/orders.yaml", contract("orders", COLUMNS, apiVersion="v3.2.0", table={"quality": RULES}))
    folder.write(
        "contracts/feed.yaml", contract("feed", COLUMNS, apiVersion="v3.2.0", customProperties=options(source="raw"))
    )
    folder.write("models/by_hand.sql", "select 1 as id")
    return folder


def test_explain_lists_those_in_force_and_generation_ignores_them(shop):
    shop.rules()
    current = [tolerance(max_rows=1), tolerance("orders.v1", "enough"), tolerance("raw.feed", "id.column")]
    on_dev = [tolerance("raw.feed", "extra"), tolerance("by_hand", "anything")]
    shop.configure(tolerances=[*current, tolerance(expires="2020-01-31")], targets={"dev": {"tolerances": on_dev}})
    assert shop.rules("--check", "--strict") == ["invalid-tolerance"]  # the note on `by_hand`
    listed = shop.run("explain")[1]["tolerances"]
    assert listed == [
        {"max_rows": None, "target": "dev" if each in on_dev else None, **each} for each in current + on_dev
    ]
    text = CliRunner().invoke(cli, ["explain", "orders", "--project-dir", str(shop.root)]).output
    assert "orders: code.enum  at most 1 row until 2099-01-31, but not on dev: A refund {{ x }}" in text
    assert "raw.feed" not in text
    code, linted = shop.run("lint")
    assert (code, [each["rule"] for each in linted["diagnostics"] if "tolerance" in each["rule"]]) == (
        0,
        ["expired-tolerance"],
    )


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (tolerance("order"), "Did you mean `orders`?"),
        (tolerance("orders.v2"), "Did you mean `orders.v1`?"),
        (tolerance("feed"), "Did you mean `raw.feed`?"),
        (tolerance(clause="code.enun"), "Did you mean `code.enum`?"),
        (tolerance(clause="extra"), "no such clause"),
        (tolerance(clause="own"), "dbt judges its own tests"),
        (tolerance(clause="id.column"), "dbt's model contract refuses"),
        (tolerance(clause="code.maxLength"), "cannot hold such a value on postgres"),
        (tolerance(clause="enough", max_rows=1), "it counts no rows"),
        (tolerance(reason=None), "`reason` is missing"),
        (tolerance(expires=None), "`expires` is missing"),
        (tolerance(expires="Friday"), "a date such as"),
        (tolerance(max_rows=-1), "a whole number"),
        (tolerance(max_row=1), "Did you mean `max_rows`?"),
    ],
)
def test_one_that_cannot_work_is_an_error_in_each_command(shop, given, words):
    for settings in ({"tolerances": [given]}, {"targets": {"prod": {"tolerances": [given]}}}):
        shop.configure(**settings)
        for command in ("generate", "explain", "lint"):
            code, output = shop.run(command)
            (error,) = [each for each in output["diagnostics"] if each["severity"] == "error"]
            assert code != 0
            assert words in f"{error['message']} {error['hint']}"
            assert error["path"].endswith("dbt_project.yml")
