"""`sync` with dbt's answer given. integration_tests/onboarding asks real warehouses."""

import json
import subprocess

import pytest
import yaml

from dbt_odcs.adopt.column_types import same_type
from dbt_odcs.dialects import DIALECTS
from dbt_odcs.project.dbt_runs import warehouse
from versioned_project import Project, contract, dbt_options

PROPERTIES = """
      - name: id  # the key
        physicalType: int
      - {name: total, logicalType: number, physicalType: "numeric(12,2)"}
      - {name: code, physicalType: varchar(5)}
"""
AS_PROMISED = {"id": "integer", "total": "numeric(12,2)", "code": "character varying(5)"}
PATH = "contracts/orders.yaml"


def orders(version="1.0.0", status="active", properties=PROPERTIES, rest=""):
    return contract(version, status, "", "physicalType: table", rest).replace(" []\n", properties)


class Shop(Project):
    def sync(self, *arguments, expect=0, **changed):
        """None takes a column away."""
        columns = [pair for pair in (AS_PROMISED | changed).items() if pair[1]]
        self.said = 0, f"noise\ndbt_odcs_answer: {json.dumps({'adapter': 'postgres', 'columns': [columns]})}\n"
        return self.run("sync", *arguments or ["orders"], expect=expect)

    def run_dbt(self, arguments, folder):
        self.arguments = arguments
        return self.said

    def commit(self):
        for command in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m."],
        ):
            subprocess.run(["git", "-C", self.root, *command], check=True, capture_output=True)

    @property
    def version(self):
        return yaml.safe_load(self.read(PATH))["version"]

    @property
    def properties(self):
        return {each.pop("name"): each for each in yaml.safe_load(self.read(PATH))["schema"][0]["properties"]}


@pytest.fixture
def shop(tmp_path, monkeypatch):
    made = Shop(tmp_path, {PATH: orders(), "models/orders.sql": "select 1"})
    made.run("generate")
    monkeypatch.setattr(warehouse, "run_dbt", made.run_dbt)
    return made


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_new_column_is_appended_with_a_minor_version(shop, newline):
    shop.write({PATH: orders("v1.2.3").replace("\n", newline)})
    before = shop.snapshot()
    shop.sync("orders", "--dry-run", "--target", "ci", note="text")
    assert shop.snapshot() == before and shop.arguments[-1] == "--target=ci"
    shop.sync(note="text")
    added = "      - name: note\n        logicalType: string\n        physicalType: text\n"
    assert shop.read(PATH) == (orders("v1.3.0") + added).replace("\n", newline)
    shop.run("generate", "--check")
    shop.sync(note="text")
    assert shop.result["files"] == []


@pytest.mark.parametrize("same", [{"total": "numeric"}, {"total": "numeric(5,1)"}, {"code": "text"}])
def test_a_size_that_the_build_applies_is_no_change(shop, same):
    shop.sync(**same)
    assert shop.result["files"] == []


def test_a_wider_type_is_taken_and_an_incremental_model_is_told(shop):
    shop.write({"models/orders.sql": "{{ config(materialized='incremental') }} select 1"})
    assert "full-refresh-needed" in shop.sync(id="bigint", total="numeric(14,2)", code="character varying(9)")
    assert [each["physicalType"] for each in shop.properties.values()] == ["bigint", "decimal(14,2)", "varchar(9)"]
    assert shop.version == "1.1.0" and "# the key" in shop.read(PATH)


@pytest.mark.parametrize(
    "change", [{"code": None}, {"code": None, "kode": "text"}, {"id": "smallint"}, {"total": "text"}]
)
def test_a_breaking_change_is_shown_and_nothing_is_written(shop, change):
    before = shop.snapshot()
    found = shop.sync(expect=1, note="text", **change)
    assert shop.snapshot() == before
    assert any(f"orders.{next(iter(change))}" in text and "dbt-odcs bump orders" in text for text in found.values())


def test_the_way_through_bump_works(shop):
    shop.run("bump", "orders")
    shop.sync("orders.v2", code=None, total="text")
    assert "models/orders_v2.sql" in shop.arguments[3] and shop.read(PATH) == orders()
    draft = yaml.safe_load(shop.read("contracts/orders_v2.yaml"))
    assert draft["version"] == "2.0.0"
    assert draft["schema"][0]["properties"][1:] == [{"name": "total", "logicalType": "string", "physicalType": "text"}]


@pytest.mark.parametrize("status", ["active", "draft"])
def test_a_column_that_is_gone_takes_the_clauses_about_it(shop, status):
    rule = "    quality:\n      - {metric: duplicateValues, arguments: {properties: [id, code]}, mustBe: 0}\n"
    kept, gone = (f"  - {{property: completeness, value: 90, element: orders.{name}}}\n" for name in ("id", "code"))
    shop.write({PATH: orders(status=status, rest=f"{rule}slaProperties:\n{kept}{gone}")})
    found = shop.sync(expect=int(status == "active"), code=None)
    if status == "active":
        assert "column-removed" in found
    else:
        assert not found and shop.read(PATH).endswith(f'(12,2)"}}\nslaProperties:\n{kept}')


@pytest.mark.parametrize(("condition", "found"), [("CODE is null", ["reads-removed-column"]), ("'code' = 'a'", [])])
def test_a_rule_that_reads_a_removed_column_is_named(shop, condition, found):
    query = f"select count(*) from {{object}} where {condition}"
    rule = f'    quality:\n      - {{type: sql, query: "{query}", mustBe: 0}}\n'
    shop.write({PATH: orders(status="draft", rest=rule)})
    assert list(shop.sync(code=None)) == found


def test_an_internal_model_takes_any_change(shop):
    shop.write({PATH: orders(rest=dbt_options("internal: true"))})
    shop.sync(code=None)
    assert (shop.version, list(shop.properties)) == ("1.0.0", ["id", "total"])


def test_edits_before_one_commit_share_a_version_and_can_be_taken_back(shop):
    shop.commit()
    shop.sync(nite="text")
    shop.sync(note="text", day="date")
    assert (shop.version, list(shop.properties)[3:]) == ("1.1.0", ["note", "day"])
    shop.run("diff", "--against", "HEAD")
    shop.commit()
    shop.sync(expect=1, note="text")
    shop.sync(note="text", day="date", more="boolean")
    assert shop.version == "1.2.0"


def test_names_and_types_that_need_an_option_get_it(shop):
    shop.sync(OrderRef="uuid", mean="numeric", body="jsonb")
    written = {each["name"]: (each["data_type"], each.get("quote")) for each in shop.model()["columns"][3:]}
    assert written == {"OrderRef": ("uuid", True), "mean": ("numeric /* any size */", None), "body": ("jsonb", None)}


def test_a_guess_that_was_right_is_written_down(shop):
    shop.write({PATH: orders(properties=PROPERTIES.replace("physicalType: int", "logicalType: integer"))})
    shop.sync(id="bigint")
    assert shop.properties["id"] == {"logicalType": "integer", "physicalType": "bigint"}


def test_extra_columns_stay_outside_a_contract_that_allows_them(shop):
    shop.write({PATH: orders(rest=dbt_options("extra_columns: allow"))})
    shop.sync(note="text")
    assert "note" not in shop.properties


def test_failures_name_the_next_step(shop, monkeypatch):
    assert "orders" in shop.refuses("sync", "order")["unknown-model"]
    shop.said = 1, "Database Error\n  relation raw does not exist"
    assert "dbt deps" in shop.refuses("sync", "orders")["dbt-failed"]
    (shop.root / "dbt_packages/dbt_odcs").mkdir(parents=True)
    assert "raw does not exist If a table" in shop.refuses("sync", "orders")["dbt-failed"]
    monkeypatch.undo()
    monkeypatch.setattr(warehouse.shutil, "which", lambda *_, **__: None)
    assert "PATH" in shop.refuses("sync", "orders")["no-dbt"]


ZIP = "{name: zip, physicalType: varchar(5), description: Postcode.}"
FLOOR = "{name: floor, logicalType: integer, physicalType: int, logicalTypeOptions: {minimum: 0}}"
NESTED = [
    f"logicalType: object, properties: [{ZIP}, {FLOOR}], logicalTypeOptions: {{required: [floor]}}",
    f'physicalType: "struct<zip varchar(5), floor int>", properties: [{FLOOR}]',
    'physicalType: "struct<zip varchar(5), floor int>"',
    f"logicalType: array, items: {{physicalType: struct, properties: [{ZIP}, {FLOOR}]}}",
    f"logicalType: array, properties: [{ZIP}, {FLOOR}]",
    f"logicalType: map, map: {{key: {{physicalType: text}}, value: {{properties: [{ZIP}, {FLOOR}]}}}}",
]


@pytest.mark.parametrize("written", NESTED)
@pytest.mark.parametrize(
    ("fields", "version"),
    [
        ("zip VARCHAR, floor INTEGER, town VARCHAR", "1.1.0"),
        ("zip VARCHAR, geo STRUCT(lat DOUBLE), floor BIGINT", "1.1.0"),
        ("zip VARCHAR, floor BIGINT", "1.1.0"),
        ("zip VARCHAR", None),
        ("zip VARCHAR, floor SMALLINT", None),
    ],
)
def test_nested_properties_follow_their_type(shop, written, fields, version):
    shape = "{}[]" if "array" in written else "MAP(VARCHAR, {})" if "map" in written else "{}"
    real = shape.format(f"STRUCT({fields})")
    shop.said = 0, f"dbt_odcs_answer: {json.dumps({'adapter': 'duckdb', 'columns': [[['home', real]]]})}"
    shop.write({PATH: orders(properties=f"\n      - {{name: home, {written}}}\n")})
    if version is None:
        shop.run("sync", "orders", "--adapter", "duckdb", expect=1)
        shop.write({PATH: shop.read(PATH).replace("active", "draft")})
    assert not shop.run("sync", "orders", "--adapter", "duckdb")
    assert shop.version == (version or "1.0.0")
    assert same_type(shop.model()["columns"][0]["data_type"], real, DIALECTS["duckdb"])
    text = shop.read(PATH)
    assert "varchar(5)" in text and ("Postcode." in text) == (ZIP in written)
    assert ("minimum: 0" in text) == (FLOOR in written and "floor" in fields)
    shop.run("sync", "orders", "--adapter", "duckdb")
    assert shop.result["files"] == []


def test_a_column_in_another_case_keeps_its_text(shop):
    shop.sync(expect=1, code=None, Code="text")
    shop.write({PATH: orders(status="draft").replace("code,", "code, description: Ours,")})
    shop.sync(code=None, Code="text")
    assert [*shop.properties] == ["id", "total", "code"]
    assert shop.properties["code"].items() >= {"physicalName": "Code", "description": "Ours"}.items()
    shop.sync(code=None, Code="text")
    assert shop.result["files"] == []


def test_a_key_goes_with_any_of_its_columns(shop):
    shop.write({PATH: orders(status="draft").replace("{name:", "{primaryKey: true, name:")})
    shop.sync(code=None)
    assert shop.properties["total"] == {"logicalType": "number", "physicalType": "numeric(12,2)", "required": True}


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        ("orders", "seeds/orders.csv", "id"),
        ("orders", "snapshots/s.sql", "{% snapshot orders %}select 1{% endsnapshot %}"),
        ("raw.orders", PATH, orders(rest=dbt_options("source: raw"))),
    ],
)
def test_the_hint_leads_through_a_breaking_change_of_what_has_one_table(shop, name, path, text):
    shop.write({"models/orders.sql": None, path: text})
    assert f"sync {name}.v2`" in shop.sync(name, expect=1, code=None)["column-removed"]
    shop.run("bump", name)
    shop.sync(f"{name}.v2", code=None)
    shop.run("promote", name)
    shop.sync(name, code=None)
    assert shop.result["files"] == [] and "code" in shop.properties


def test_a_version_of_a_model_leaves_a_source_table_of_that_name_alone(shop):
    source = orders(rest=dbt_options("source: raw")).replace("id: orders", "id: raw")
    shop.write({"contracts/raw.yaml": source})
    shop.sync("orders.v1", note="text")
    assert "note" in shop.properties and shop.read("contracts/raw.yaml") == source


def test_a_column_that_is_sensitive_upstream_stays_so(shop):
    secrets = """
      - {name: Risk, physicalType: text, classification: restricted}
      - {name: band, physicalType: text, tags: [pii, finance]}
      - {name: code, physicalType: text, classification: restricted}
    """
    source = orders(properties=secrets.rstrip(" "), rest=dbt_options("source: raw")).replace("id: orders", "id: raw")
    shop.write({"contracts/raw.yaml": source, "models/orders.sql": "select * from {{ source('raw', 'orders') }}"})
    shop.sync("orders.v1", risk="text", band="text", note="text")
    labels = {name: each.get("classification") or each.get("tags") for name, each in shop.properties.items()}
    assert {name: each for name, each in labels.items() if each} == {"risk": "restricted", "band": ["pii"]}

    shop.said = 1, "no warehouse"
    shop.run("suggest", "orders.v1", expect=2)
    (request,) = json.loads(shop.arguments[shop.arguments.index("--args") + 1])["requests"]
    assert {name for name, is_hidden in request["columns"].items() if is_hidden} == {"risk", "band", "code"}
