import json
import shutil
from dataclasses import replace

import duckdb
import pytest
import yaml
from click.testing import CliRunner

from dbt_odcs.cli.export import command
from dbt_odcs.diagnostics import Diagnostics, Severity
from dbt_odcs.dialects import DIALECTS
from dbt_odcs.exports.formats import FORMATS
from dbt_odcs.project.commands.export import Selection, listed_exports
from dbt_odcs.project.files.contracts import load_project_contracts
from dbt_odcs.project.files.root import open_project
from dbt_odcs.project.files.writer import apply_changes
from exporting import column, export, export_orders, write_contract
from harness.project import PUBLIC_CONTRACTS, contract, options

POSTGRES = ("--adapter", "postgres")
ID = [column("id", "integer")]
every_format = pytest.mark.parametrize("format_", FORMATS)
formats_that_check = pytest.mark.parametrize("format_", [name for name in FORMATS if name != "backstage"])


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def write_project(root, settings=None, **models):
    (root / "dbt_project.yml").write_text(yaml.safe_dump({"name": "shop", "vars": {"dbt_odcs": settings or {}}}))
    (root / "models").mkdir(exist_ok=True)
    for name, sql in models.items():
        (root / f"models/{name}.sql").write_text(sql)


@every_format
def test_check_finds_missing_stale_and_edited_files_and_writes_nothing(tmp_path, format_):
    assert not export_orders(tmp_path, format_, ID, *POSTGRES, "--check", expect=1).out.exists()
    out = export(tmp_path, format_, *POSTGRES).out
    written = contents(out)
    assert export(tmp_path, format_, *POSTGRES, "--check").files == []
    export_orders(tmp_path, format_, [*ID, column("note")], *POSTGRES, "--check", expect=1)
    assert contents(out) == written
    (out / min(written)).write_bytes(written[min(written)] + b"\n")
    export_orders(tmp_path, format_, ID, *POSTGRES, "--check", expect=1)


@every_format
def test_a_bom_and_crlf_change_nothing(tmp_path, format_):
    out = export_orders(tmp_path, format_, ID, *POSTGRES).out
    for file in [tmp_path / "contracts/orders.yaml", *(out / path for path in contents(out))]:
        file.write_bytes(b"\xef\xbb\xbf" * (out not in file.parents) + file.read_bytes().replace(b"\n", b"\r\n"))
    assert export(tmp_path, format_, *POSTGRES, "--check").files == []


@every_format
def test_majors_live_side_by_side_and_only_their_own_files_are_removed(tmp_path, format_):
    write_project(tmp_path, orders="", orders_v2="")
    first = write_contract(tmp_path, contract("orders", ID), "v1.yaml")
    second = write_contract(tmp_path, contract("orders", ID, version="2.0.0"), "v2.yaml")
    out = export(tmp_path, format_, *POSTGRES).out
    both = contents(out)
    assert export(tmp_path, format_, second, *POSTGRES).files == []
    original = out / max(path for path in both if "v1" in path)
    copy = shutil.copy(original, original.with_name(f"my_{original.name}"))
    first.unlink()
    export(tmp_path, format_, *POSTGRES)
    assert set(contents(out)) == {path for path in both if "v1" not in path} | {copy.relative_to(out).as_posix()}


@every_format
def test_a_file_of_the_user_is_never_overwritten(tmp_path, format_):
    out = export_orders(tmp_path, format_, ID, *POSTGRES).out
    (out / min(contents(out))).write_text("mine")
    before = contents(out)
    assert export_orders(tmp_path, format_, [column("other")], *POSTGRES, expect=2).messages("foreign-file")
    assert contents(out) == before


@every_format
@pytest.mark.parametrize("name", ["../../escaped", "/escaped", "..", "注文", "x" * 400])
def test_a_name_cannot_lead_out_of_the_folder(tmp_path, format_, name):
    folder = tmp_path / "a/b"
    folder.mkdir(parents=True)
    write_contract(folder, contract(name, ID), "odd.yaml")
    export(folder, format_, *POSTGRES)
    written = set(contents(tmp_path)) - {"a/b/contracts/odd.yaml"}
    assert written and all(path.startswith(f"a/b/{format_}/") for path in written)


def test_a_link_cannot_lead_out_of_the_folder(tmp_path):
    for folder in ("elsewhere", "protobuf"):
        (tmp_path / folder).mkdir()
    (tmp_path / "protobuf/orders").symlink_to(tmp_path / "elsewhere")
    assert export_orders(tmp_path, "protobuf", ID, expect=2).messages("foreign-file")
    assert contents(tmp_path / "elsewhere") == {}


def test_formats_can_share_a_folder(tmp_path):
    write_contract(tmp_path, contract("orders", ID))
    for check in ((), ("--check",)):
        for format_ in FORMATS:
            changes = export(tmp_path, format_, *POSTGRES, "--out", str(tmp_path / "all"), *check).files
            assert {change["action"] for change in changes} == (set() if check else {"create"})


def test_two_objects_with_one_file_name_are_an_error(tmp_path):
    write_contract(tmp_path, contract("order_lines", ID))
    write_contract(tmp_path, contract("OrderLines", ID))
    (message,) = export(tmp_path, "avro", expect=2).messages("export-collision")
    assert "order_lines_v1.avsc" in message


def test_an_unreadable_contract_removes_nothing(tmp_path):
    out = export_orders(tmp_path, "avro", ID).out
    (tmp_path / "contracts/orders.yaml").write_text("kind: DataContract\nschema: [")
    export(tmp_path, "avro", expect=2)
    assert list(contents(out)) == ["orders_v1.avsc"]


@formats_that_check
def test_a_variable_is_reported_and_never_resolved(tmp_path, format_, monkeypatch):
    monkeypatch.setenv("LIMIT", "424242")
    properties = [column("id", "integer", logicalTypeOptions={"minimum": "${LIMIT}"}), column("s", enum=["${LIMIT}"])]
    exported = export_orders(tmp_path, format_, properties, *POSTGRES, "--strict", expect=1)
    assert sorted(message.split(":")[0].split("the ")[1] for message in exported.messages()) == [
        "enum of `orders.s`",
        "minimum of `orders.id`",
    ]
    assert not any(b"424242" in text or b"LIMIT" in text for text in contents(exported.out).values())


@pytest.mark.parametrize("format_", ["jsonschema", "pydantic", "ddl"])
def test_a_format_that_checks_every_row_reports_a_filter(tmp_path, format_):
    (message,) = export_orders(tmp_path, format_, ID, *POSTGRES, customProperties=options(filter="id > 0")).messages()
    assert "option filter" in message and "every row" in message


@pytest.mark.parametrize("format_", ["gx", "sodacl"])
def test_a_window_that_cannot_be_written_is_reported_with_its_consequence(tmp_path, format_):
    window = options(window={"column": "day", "last": "3d"})
    exported = export_orders(tmp_path, format_, [column("day", "date")], "--adapter", "trino", customProperties=window)
    assert any("option window" in message and "every row" in message for message in exported.messages())


@pytest.mark.parametrize("limit", [{"window": {"column": "day", "last": "3d"}}, {"filter": "day > current_date - 3"}])
def test_retention_is_measured_on_the_whole_table(tmp_path, limit):
    retention = [{"property": "retention", "value": 1, "unit": "y", "element": "orders.day"}]
    exported = export_orders(
        tmp_path, "gx", [column("day", "date")], slaProperties=retention, customProperties=options(**limit)
    )
    query = json.loads(exported.read("orders_v1.suite.json"))["expectations"][-1]["kwargs"]["unexpected_rows_query"]
    old_row = "(select current_date - 400 as day)"
    assert duckdb.sql(query.format(batch=old_row)).fetchall() == [(1,)]


@pytest.mark.parametrize(("format_", "lacks_length"), [("ddl", True), ("gx", False), ("sodacl", False)])
def test_another_warehouse_gets_standard_sql_and_a_report(tmp_path, monkeypatch, format_, lacks_length):
    monkeypatch.setitem(DIALECTS, "other", replace(DIALECTS["postgres"], name="other", export_sql=None))
    properties = [column("v", required=True, logicalTypeOptions={"pattern": "^a", "minLength": 1})]
    messages = " ".join(export_orders(tmp_path, format_, properties, "--adapter", "other").messages())
    assert [word in messages for word in ("pattern", "minLength", "required")] == [True, lacks_length, False]


def test_ddl_needs_exactly_one_adapter(tmp_path):
    assert export_orders(tmp_path, "ddl", ID, expect=2).messages("no-adapter")
    assert export(tmp_path, "ddl", "--adapter", "duckdb,postgres", expect=2).messages("ambiguous-adapter")


def test_a_physical_name_with_a_schema_is_two_names(tmp_path):
    write_contract(tmp_path, contract("customers", ID, table={"physicalName": 'crm."Customers"'}))
    linked = [column("id", "integer", relationships=[{"to": "customers.id"}])]
    ddl = export_orders(tmp_path, "ddl", linked, *POSTGRES, table={"physicalName": "shop.orders"})
    assert 'create table crm."Customers" (' in ddl.read("customers_v1.sql")
    assert "create table shop.orders (" in ddl.read("orders_v1.sql")
    checks = export(tmp_path, "sodacl").read("orders_v1.sodacl.yml")
    assert "checks for orders:" in checks and 'from crm."Customers" as parent' in checks


@formats_that_check
def test_json_held_as_text_is_reported(tmp_path, format_):
    (message,) = export_orders(tmp_path, format_, [column("v", logicalType="object")], *POSTGRES).messages()
    assert "the logicalType of `orders.v`" in message


def test_sql_names_the_tables_that_dbt_builds(tmp_path):
    write_project(tmp_path, orders="{{ config(alias='fct_orders') }}", orders_v2="", refunds="")
    rule = {"type": "sql", "query": "select count(*) from {{ ref('orders', v=1) }}, refunds, {object}"}
    write_contract(tmp_path, contract("orders", ID), "v1.yaml")
    second = write_contract(tmp_path, contract("orders", ID, version="2.0.0", table={"quality": [rule]}), "v2.yaml")
    checks = export(tmp_path, "sodacl", second).read("orders_v2.sodacl.yml")
    assert "checks for orders_v2:" in checks and "fct_orders as orders, refunds as refunds, orders_v2 as" in checks


@pytest.mark.parametrize("format_", ["gx", "sodacl"])
@pytest.mark.parametrize("sql", ["delete from orders", "select 1; drop table orders"])
def test_sql_that_writes_is_reported_and_left_out(tmp_path, format_, sql):
    table = {"quality": [{"type": "sql", "query": sql}], "customProperties": options(filter=f"true; {sql}")}
    exported = export_orders(tmp_path, format_, ID, table=table)
    assert len(exported.messages()) == 2
    assert not any(b"delete" in text or b"drop" in text for text in contents(exported.out).values())


def planned(root, exports):
    write_project(root, {"exports": exports})
    project, diagnostics = open_project(root), Diagnostics()
    contracts = load_project_contracts(project, diagnostics)
    selection = Selection(base=project.root, project=project, contracts=contracts)
    return listed_exports(project, selection, [DIALECTS["duckdb"]], diagnostics), diagnostics


def test_the_setting_plans_what_the_command_writes(tmp_path):
    write_contract(tmp_path, contract("orders", [column("id", "integer", unique=True)]))
    changes, diagnostics = planned(tmp_path, [{"format": name, "out": name} for name in FORMATS])
    assert {diagnostic.severity for diagnostic in diagnostics} == {Severity.NOTE}
    apply_changes(tmp_path, changes)
    for format_ in FORMATS:
        words = [format_, "--out", str(tmp_path / format_), "--project-dir", str(tmp_path), "--check"]
        result = CliRunner().invoke(command, words + ["--adapter", "duckdb"] * (format_ == "ddl"))
        assert result.exit_code == 0, result.output


@pytest.mark.parametrize(
    ("exports", "rule"),
    [([{"format": "avor", "out": "a"}], "invalid-value"), ([{"format": "avro", "out": "a"}] * 2, "export-collision")],
)
def test_a_wrong_setting_is_an_error(tmp_path, exports, rule):
    _, diagnostics = planned(tmp_path, exports)
    assert [(diagnostic.rule, diagnostic.at.path) for diagnostic in diagnostics] == [(rule, "dbt_project.yml")]


@pytest.mark.skipif(not PUBLIC_CONTRACTS.exists(), reason="the public contracts are not here")
@pytest.mark.extended
def test_every_readable_public_contract_exports_to_schemas_that_load(tmp_path):
    import avro.schema
    import duckdb
    import jsonschema

    loaders = {
        "avro": avro.schema.parse,
        "jsonschema": lambda text: jsonschema.Draft202012Validator.check_schema(json.loads(text)),
        "pydantic": lambda text: exec(text, {"__name__": "exported"}),
        "ddl": lambda text: duckdb.connect().execute(text),
    }
    loaded = 0
    for number, file in enumerate(sorted(PUBLIC_CONTRACTS.rglob("*.y*ml"))):
        for format_ in FORMATS:
            out = tmp_path / format_ / str(number)
            result = CliRunner().invoke(command, [format_, str(file), "--out", str(out), "--adapter", "duckdb"])
            assert "internal-error" not in result.output
            for text in contents(out).values() if format_ in loaders else ():
                loaders[format_](text.decode())
                loaded += 1
    assert loaded > 300


def test_ddl_reports_a_row_rule_on_a_column_that_the_table_will_not_have(tmp_path):
    conditions = ("{property} = 1", "o.ID = 2", "idd = 3")
    rules = [{"type": "sql", "query": f"select count(*) from {{object}} o where {c}", "mustBe": 0} for c in conditions]
    exported = export_orders(tmp_path, "ddl", [column("id", "integer", quality=rules)], *POSTGRES)
    assert exported.read("orders_v1.sql").count("check (not") == 2
    assert "it reads `idd`, which is not in the contract" in " ".join(exported.messages())
