"""What `adopt` makes of each kind of entry and contract, on the manifest and catalog of one real build."""

import json
import shutil

import pytest
import yaml
from click.testing import CliRunner

from dbt_odcs.cli import cli
from harness.project import contract, options

TABLE = "{{ config(materialized='table') }} "
SOURCES = "sources: [{name: main, tables: [{name: customers}, {name: absent}]}]"
COLUMNS = [{"name": "id"}, {"name": "status"}, {"name": "amount"}]


@pytest.fixture(scope="module")
def built(new_project):
    project = new_project("duckdb")
    project.warehouse.sql("create table main.customers as select 1 as id")
    project.write("models/orders.sql", TABLE + "select 1 as id, 'paid' as status, cast(1 as decimal(5,2)) as amount")
    project.write("models/people.sql", "{{ config(alias='folk', tags='inner') }} select 1 as id")
    project.write(
        "models/staged/customers.sql", "{{ config(alias='stg_customers') }} select id from {{ ref('people') }}"
    )
    project.write("models/off.sql", "{{ config(enabled=false) }} select 1 as id")
    project.write("models/sources.yml", SOURCES)
    project.dbt("run")
    project.dbt("docs", "generate", "--no-compile")
    return project.root


class Copy:
    def __init__(self, root):
        self.root = root

    def write(self, path, content):
        (self.root / path).parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False)
        (self.root / path).write_bytes(text.encode())

    def describe(self, entry):
        self.write("models/schema.yml", f"models:\n- {{name: orders, {entry}}}\n")

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def run(self, *arguments):
        done = CliRunner().invoke(cli, [*arguments, "--project-dir", str(self.root), "--format", "json"])
        return done.exit_code, json.loads(done.output)["diagnostics"]

    def adopt(self, *arguments):
        """The rules of the warnings and notes."""
        code, diagnostics = self.run("adopt", *arguments or ["orders"])
        assert code == 0, diagnostics
        assert self.run("generate", "--check")[0] == 0
        return {each["rule"] for each in diagnostics}

    def refusal(self, *arguments):
        before = self.files()
        code, diagnostics = self.run("adopt", *arguments or ["orders"])
        assert (code, self.files()) == (2, before), diagnostics
        return "\n".join(f"{each['rule']}: {each['message']}" for each in diagnostics if each["severity"] == "error")

    def table(self, name="orders"):
        return yaml.safe_load((self.root / f"contracts/{name}.odcs.yaml").read_bytes())["schema"][0]

    def column(self, name):
        found = next(each for each in self.table()["properties"] if each["name"] == name)
        return {key: value for key, value in found.items() if key not in ("name", "logicalType", "physicalType")}


@pytest.fixture
def copy(built, tmp_path):
    shutil.copytree(built, tmp_path / "shop", ignore=shutil.ignore_patterns("dbt_packages", "*.duckdb", "logs"))
    return Copy(tmp_path / "shop")


@pytest.mark.parametrize(
    ("test", "clause"),
    [
        ("{not_null: }", {"required": True}),
        ("{test_name: unique}", {"unique": True}),
        ("{unique: {config: {severity: ERROR}}}", {"unique": True}),
        ("{accepted_values: {values: [a, '007', 5]}}", {"enum": [{"value": "a"}, {"value": "007"}, {"value": "5"}]}),
    ],
)
def test_a_plain_test_becomes_a_clause(copy, test, clause):
    copy.describe(f"columns: [{{name: STATUS, tests: [{test}]}}]")
    copy.adopt()
    assert copy.column("status") == clause
    assert not (copy.root / "models/schema.yml").exists()


def test_a_test_that_says_more_than_a_clause_is_carried_as_written(copy):
    tests = """[
      {not_null: {where: id > 0}}, {not_null: {config: {severity: warn}}}, {unique: {name: one_status}},
      {unique: {config: {error_if: '>10', store_failures: yes}}}, {test_name: not_null, tags: [x]},
      {accepted_values: {values: ["it''s"]}}, {accepted_values: {values: ["upper('a')"], quote: false}},
      {accepted_values: {values: "{{ var('statuses') }}"}}, {accepted_values: {values: [yes, null, 1.5]}},
      {relationships: {to: "ref('people')", field: id}}, {relationships: {to: "ref('other', 'x')", field: id}},
      dbt_utils.not_constant]"""
    copy.describe(f"columns: [{{name: status, data_tests: {tests}}}]")
    copy.adopt()
    rules = [{"type": "custom", "engine": "dbt", "implementation": test} for test in yaml.safe_load(tests)]
    assert copy.column("status") == {"quality": rules}


@pytest.mark.parametrize(
    ("to", "also", "reference"),
    [
        ("ref('people')", [], "people.id"),
        ("ref('customers')", [], None),
        ("ref('customers')", ["customers", "main.customers"], "customers.odcs.yaml#/schema/customers/properties/id"),
        ("source('main', 'customers')", ["customers"], None),
        ("source('main', 'customers')", ["main.customers"], "main/customers.odcs.yaml#/schema/customers/properties/id"),
    ],
)
def test_a_relationship_keeps_its_target_where_a_model_and_a_source_share_a_name(copy, to, also, reference):
    copy.describe(f'columns: [{{name: id, tests: [{{relationships: {{to: "{to}", field: id}}}}]}}]')
    copy.adopt("orders", *also)
    assert copy.column("id").get("relationships") == (reference and [{"to": reference}])
    assert to.removesuffix(")") in (copy.root / "models/orders.generated.yml").read_text().replace("''", "'")
    assert copy.run("lint")[0] == 0


def test_constraints_become_clauses(copy):
    copy.describe(
        """constraints: [{type: primary_key, columns: [status, id]}, {type: unique, columns: [id, amount]},
          {type: foreign_key, columns: [id], to: "ref('people')", to_columns: [id]}],
        columns: [{name: amount, data_type: float, constraints: [{type: not_null}, {type: check, expression: x}]}]"""
    )
    assert copy.adopt() == {"constraint-now-applies", "type-replaced"}
    assert copy.column("id") == {"primaryKey": True, "primaryKeyPosition": 2, "relationships": [{"to": "people.id"}]}
    check = {"type": "check", "expression": "x"}
    assert copy.column("amount") == {"required": True, "customProperties": options(constraints=[check])}
    assert copy.table()["quality"][0]["arguments"] == {"properties": ["id", "amount"]}


EXISTING = """\ufeff# Ours.
apiVersion: v3.1.0
kind: DataContract
id: sales   # stays
version: 2.1.0
status: active
schema:
- name: orders
  description: The contract's words.
  properties:
  - name: id
    physicalType: int4
    primaryKey: true
  # Why it is here.
  - name: status
    logicalType: string
    enum: [{value: paid}]
""".replace("\n", "\r\n")


def test_an_existing_contract_only_gains_lines(copy):
    copy.write("contracts/orders.odcs.yaml", EXISTING)
    copy.describe(
        """description: Other words., config: {tags: daily}, columns: [{name: id, tests: [unique, not_null]},
        {name: status, tests: [not_null, {accepted_values: {values: [paid, lost]}}]}, {name: amount}]"""
    )
    copy.adopt()
    remaining = iter((copy.root / "contracts/orders.odcs.yaml").read_bytes().decode().split("\r\n"))
    assert all(line in remaining for line in EXISTING.split("\r\n"))
    assert copy.table()["customProperties"] == options(description="Other words.")
    assert copy.table()["tags"] == ["daily"]
    assert copy.table()["properties"] == [
        {"name": "id", "physicalType": "int4", "primaryKey": True},
        {
            "name": "status",
            "logicalType": "string",
            "physicalType": "varchar",
            "required": True,
            "enum": [{"value": "paid"}],
        },
        {"name": "amount", "logicalType": "number", "physicalType": "decimal(5,2)"},
    ]


def test_accepted_values_join_a_contract_of_odcs_3_1_as_a_rule(copy):
    copy.write("contracts/orders.odcs.yaml", contract("orders", COLUMNS))
    copy.describe("columns: [{name: status, tests: [{accepted_values: {values: [paid]}}]}]")
    copy.adopt()
    rule = {"metric": "invalidValues", "mustBe": 0, "arguments": {"validValues": ["paid"]}}
    assert copy.column("status") == {"quality": [rule]}


@pytest.mark.parametrize("suffix", ["yaml", "json"])
def test_a_contract_without_an_entry_gains_physical_types(copy, suffix):
    written = contract("orders", [{"name": "id", "logicalType": "integer"}, *COLUMNS[1:]])
    copy.write(f"contracts/orders.{suffix}", json.dumps(written) if suffix == "json" else written)
    assert "guessed-type" in {each["rule"] for each in copy.run("generate")[1]}
    assert copy.adopt() == set()
    properties = yaml.safe_load((copy.root / f"contracts/orders.{suffix}").read_text())["schema"][0]["properties"]
    assert [each["physicalType"] for each in properties] == ["integer", "varchar", "decimal(5,2)"]


def test_a_contract_that_was_written_for_a_source_table_is_bound_to_it(copy):
    (copy.root / "models/staged/customers.sql").unlink()
    copy.write("contracts/customers.odcs.yaml", contract("customers", COLUMNS[:1]))
    copy.adopt("main.customers")
    assert copy.table("customers")["customProperties"] == options(source="main")


def test_models_are_adopted_one_after_another_from_one_manifest(copy):
    copy.write("models/schema.yml", "models:\n- name: orders\n- name: people\n  description: Folk.\n")
    copy.adopt("orders")
    assert (copy.root / "models/schema.yml").read_text() == "models:\n- name: people\n  description: Folk.\n"
    copy.adopt("people")
    assert copy.table("people")["description"] == "Folk."


def test_a_file_with_a_byte_order_mark_crlf_and_a_merge_key_keeps_them(copy):
    kept = "\ufeffmodels:\r\n- &people\r\n  name: people\r\n  columns: [{name: id, tests: [unique]}]\r\n"
    copy.write("models/schema.yml", kept + "- <<: *people\r\n  name: orders\r\n")
    copy.adopt()
    assert (copy.root / "models/schema.yml").read_bytes() == kept.encode()
    assert copy.column("id") == {"unique": True}


def test_a_relationship_that_would_go_untested_is_refused(copy):
    copy.write("contracts/people.odcs.yaml", contract("people", [{"name": "key"}]))
    copy.describe("""columns: [{name: id, tests: [{relationships: {to: "ref('people')", field: id}}]}]""")
    assert copy.refusal().startswith("cannot-adopt: The relationship to `people.id`")


def test_all_skips_what_no_contract_can_hold(copy):
    copy.describe("columns: [{name: gone, data_tests: [unique]}]")
    copy.write("models/unparsed.sql", "select 1 as id")
    assert copy.adopt("--all") == {"not-adopted", "now-published", "asset-key-changes"}
    made = sorted(path.relative_to(copy.root).as_posix() for path in copy.root.glob("contracts/**/*.yaml"))
    assert made == [f"contracts/{name}.odcs.yaml" for name in ("customers", "main/customers", "people")]
    assert "gone" in (copy.root / "models/schema.yml").read_text()


@pytest.mark.parametrize(
    ("selector", "adopted"),
    [
        ("path:models/staged/", ["customers"]),
        ("staged", ["customers"]),
        ("tag:inner", ["people"]),
        ("tag:inner+", ["customers", "people"]),
        ("+shop.staged.*,config.materialized:view orders", ["customers", "orders", "people"]),
        ("source:main", ["main/customers"]),
    ],
)
def test_dbts_selectors_choose_what_is_adopted(copy, selector, adopted):
    assert "now-published" not in copy.adopt(selector, "--internal")
    made = sorted(copy.root.glob("contracts/**/*.yaml"))
    assert made == [copy.root / f"contracts/{name}.odcs.yaml" for name in adopted]
    assert not any("versions" in path.read_text() for path in copy.root.glob("models/**/*.generated.yml"))


def test_tests_that_datacontract_cli_generated_are_dropped(copy):
    def test(name, generated):
        return f"{{{name}: {{config: {{meta: {{datacontract_cli: {{generated: {generated}}}}}}}}}}}"

    copy.write("contracts/orders.odcs.yaml", contract("orders", COLUMNS))
    copy.describe(
        f"tests: [{test('a', True)}], columns: [{{name: id, tests: [{test('b', True)}, {test('unique', False)}]}}]"
    )
    copy.adopt()
    assert (copy.column("id"), "quality" in copy.table()) == ({"unique": True}, False)


def test_a_selector_that_finds_nothing_is_refused(copy):
    assert "matches no model" in copy.refusal("tag:none")
    assert "selector method `state`" in copy.refusal("state:modified")


def test_a_contract_that_allows_extra_columns_does_not_gain_them(copy):
    open_ = contract("orders", COLUMNS[:1], customProperties=options(extra_columns="allow"))
    copy.write("contracts/orders.odcs.yaml", open_)
    copy.describe("columns: [{name: amount, tests: [not_null]}]")
    copy.adopt()
    assert [each["name"] for each in copy.table()["properties"]] == ["id", "amount"]


@pytest.mark.parametrize(("flag", "code"), [("--dry-run", 0), ("--strict", 1)])
def test_nothing_is_written_in_a_dry_run_or_past_a_strict_warning(copy, flag, code):
    before = copy.files()
    assert (copy.run("adopt", "--all", flag)[0], copy.files()) == (code, before)


def test_a_failure_while_writing_changes_nothing(copy):
    copy.describe("description: Kept.")
    copy.write("contracts/main", "A file, where the source's contract needs a folder.")
    assert copy.refusal("orders", "main.customers").startswith("unwritable-file")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (
            "columns: [{name: statuss, data_tests: [unique]}]",
            "column-mismatch: The entry of `orders` describes the column `statuss`",
        ),
        ("columns: {id: 1}", "invalid-value: In this entry, `columns` must be a list"),
        ("versions: [{v: 1}]", "stale-manifest: The versions of `orders`"),
        ("config: {materialized: [}", "yaml-syntax"),
        ("tests: [5]", "invalid-value: This is not a dbt test"),
        (
            "constraints: [{type: foreign_key, expression: people (id)}]",
            "cannot-adopt: dbt has ignored the foreign_key",
        ),
    ],
)
def test_an_entry_that_cannot_be_carried_is_refused(copy, entry, cause):
    copy.describe(entry)
    assert copy.refusal().startswith(cause)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (contract("orders", COLUMNS[:2]), "column-mismatch: main.orders has the column `amount`"),
        (contract("orders", [*COLUMNS, {"name": "x"}]), "column-mismatch: The contract has the column `x`"),
        (contract("orders", [{"name": "ID"}, *COLUMNS[1:]]), "column-mismatch: The contract has `ID`"),
        (contract("orders", [*COLUMNS[:2], {"name": "amount", "physicalType": "decimal(5,1)"}]), "type-mismatch"),
        (contract("orders", COLUMNS, customProperties=options(config={"schema": "b"})), "config-conflict"),
        (contract("orders", COLUMNS, status="retired"), "cannot-adopt: Nothing would check `orders`"),
        (contract("people", COLUMNS[:1]), "foreign-file"),
        (
            {
                "dataContractSpecification": "1.1.0",
                "id": "x",
                "info": {"version": "1.0.0"},
                "models": {"orders": {"fields": {"id": {}, "status": {}, "amount": {}}}},
            },
            "older-contract",
        ),
    ],
)
def test_a_contract_that_does_not_fit_the_table_is_refused(copy, written, cause):
    copy.describe("config: {schema: a}")
    copy.write("contracts/orders.odcs.yaml", written)
    assert copy.refusal().startswith(cause)


def test_a_source_does_not_take_over_the_name_that_a_relationship_uses(copy):
    link = {"name": "id", "relationships": [{"to": "customers.id"}]}
    copy.write("contracts/orders.odcs.yaml", contract("orders", [link, *COLUMNS[1:]]))
    assert copy.refusal("main.customers").startswith("ambiguous-reference")


@pytest.mark.parametrize(
    ("path", "content", "name", "cause"),
    [
        ("target/manifest.json", None, "orders", "missing-manifest"),
        ("target/catalog.json", None, "orders", "missing-catalog"),
        ("target/manifest.json", "{", "orders", "unreadable-manifest"),
        ("target/catalog.json", "[]", "orders", "unreadable-catalog"),
        ("models/orders.sql", "select 2 as id", "orders", "stale-manifest: This file has changed"),
        ("models/new.sql", "select 1", "new", "stale-manifest: `new` is newer"),
        ("dbt_project.yml", "{name: other, profile: shop}", "orders", "stale-manifest"),
        ("notes.txt", "", "order", "unknown-model"),
        ("notes.txt", "", "off", "cannot-adopt: `off` is disabled"),
        ("notes.txt", "", "main.absent", "cannot-adopt: dbt's catalog has no table main.absent"),
    ],
)
def test_missing_and_stale_artifacts_are_named(copy, path, content, name, cause):
    (copy.root / path).unlink() if content is None else copy.write(path, content)
    assert copy.refusal(name).startswith(cause)


def test_the_target_folder_is_the_one_that_dbt_takes_from_the_environment(copy, monkeypatch):
    (copy.root / "target").rename(copy.root / "out")
    monkeypatch.setenv("DBT_TARGET_PATH", "out")
    copy.adopt()


@pytest.mark.parametrize("change", [{"nodes": {}}, {"metadata": {"generated_at": "2020-01-01T00:00:00.000000Z"}}])
def test_a_catalog_from_before_the_model_is_stale(copy, change):
    copy.write("target/catalog.json", json.dumps(json.loads((copy.root / "target/catalog.json").read_text()) | change))
    assert copy.refusal().startswith("stale-catalog")
