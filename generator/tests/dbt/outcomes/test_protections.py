import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from dbt_odcs.cli import cli
from generating import ID

TAG = "projects/lake/locations/us/taxonomies/1/policyTags/2"
MASKING = {"restricted": {"policy_tag": TAG, "masking_policy": "governance.mask_{type}", "column_mask": "mask_it"}}
EMAIL = {"name": "email", "physicalType": "varchar(80)", "classification": "restricted"}
SALARY = {"name": "salary", "physicalType": "integer", "tags": ["pii"]}
ROLES = [{"role": "support", "access": "write"}, {"role": "analyst", "access": "masked"}]


def options(**values):
    return {"customProperties": [{"property": "dbt", "value": values}]}


def write(folder, columns=(EMAIL,), roles=(), quality=(), **chosen):
    table = {"name": "orders", "physicalType": "table", "properties": [ID, *columns], "quality": list(quality)}
    head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "orders", "version": "1.0.0", "status": "active"}
    folder.write("contracts/orders.yaml", {**head, "roles": list(roles), "schema": [table], **options(**chosen)})


def test_the_example_of_the_docs_is_explained_as_they_show(folder):
    page = (Path(__file__).parents[4] / "docs/guides/privacy.md").read_text(encoding="utf-8")
    folder.configure(adapters=["postgres"], hash_key_table="secrets.hash_key")
    folder.write("models/customers.sql", "select 1")
    folder.write("contracts/customers.yaml", re.search(r"(?s)```yaml\n(.*?)```", page)[1])
    assert folder.rules("--strict") == [] and folder.run("lint")[0] == 0
    explained = CliRunner().invoke(cli, ["explain", "customers", "--project-dir", str(folder.root)]).output
    assert re.search(r"(?s)Classified columns\n[^`]*", page)[0] in explained


def test_the_masked_view_of_a_source_has_grants_and_the_contracts_end(folder):
    folder.configure(adapters=["postgres"])
    write(folder, roles=ROLES, source="lake", grant_roles=True, masked_view=True)
    end = "slaProperties: [{property: endOfSupport, value: 2099-01-01}]"
    folder.write("contracts/orders.yaml", (folder.root / "contracts/orders.yaml").read_text() + end)
    assert folder.rules() == ["role-not-granted"]
    view = folder.model("lake_orders_masked")
    assert view["config"]["grants"] == {"select": ["support", "analyst"]}
    assert view["deprecation_date"].startswith("2099-01-0")


def test_explain_says_what_protects_each_classified_column(folder):
    folder.configure(adapters=["bigquery", "duckdb"], masking=MASKING)
    write(folder, [EMAIL, SALARY, {**ID, "name": "team", "classification": "internal"}])
    listed = folder.run("explain")[1]["classified_columns"]
    assert [(each["column"], each["sensitive"], each["by"], each["open_on"]) for each in listed] == [
        ("email", True, [f"policy tag {TAG} on bigquery"], ["duckdb"]),
        ("salary", True, [], ["bigquery", "duckdb"]),
        ("team", False, [], ["bigquery", "duckdb"]),
    ]


@pytest.mark.parametrize(("other", "open_on"), [(ID, []), (SALARY, ["bigquery"])])
def test_tags_on_fields_protect_a_struct_if_each_classified_field_has_one(folder, other, open_on):
    folder.configure(adapters=["bigquery"])
    fields = [{**EMAIL, **options(config={"policy_tags": [TAG]})}, other]
    write(folder, [{"name": "buyer", "logicalType": "object", "properties": fields}])
    assert [each["open_on"] for each in folder.run("explain")[1]["classified_columns"]] == [open_on]


def test_a_classification_in_the_configs_meta_counts(folder):
    write(folder, [{"name": "email", "physicalType": "text", **options(config={"meta": {"classification": "pii"}})}])
    assert [each["sensitive"] for each in folder.run("explain")[1]["classified_columns"]] == [True]


def test_a_mask_in_a_propertys_config_is_put_where_dbt_reads_it(folder):
    folder.configure(adapters=["bigquery"])
    write(folder, [{**SALARY, **options(config={"policy_tags": [TAG]})}])
    assert folder.rules() == ["sensitive-exposed"]  # as each build replaces the table and its tags
    write(folder, [{**SALARY, **options(config={"policy_tags": [TAG]})}], grant_roles=True)
    assert folder.rules("--strict") == []
    column = folder.model()["columns"][1]
    assert column["policy_tags"] == [TAG] and "policy_tags" not in column["config"]
    assert folder.model()["config"]["persist_docs"] == {"columns": True}


@pytest.mark.parametrize("masks", [{"masking_policy": "a; drop table b"}, {"policy_tag": "pii"}, {"policy": "a"}])
def test_a_mask_that_is_no_name_is_refused(folder, masks):
    folder.configure(masking={"restricted": masks})
    write(folder)
    code, output = folder.run("generate")
    assert code and next(iter(masks)) in output["diagnostics"][0]["message"]


def test_roles_are_grants_only_on_request(folder):
    folder.configure(adapters=["postgres"])
    write(folder, roles=ROLES)
    folder.rules()
    assert "grants" not in folder.model()["config"]
    write(folder, roles=ROLES, grant_roles=True, masked_view=True)
    assert folder.rules("--strict") == []
    assert folder.model()["config"]["grants"] == {key: ["support"] for key in ("select", "insert", "update", "delete")}
    assert folder.model("orders_masked")["config"]["grants"] == {"select": ["support", "analyst"]}
    write(folder)
    folder.rules()
    assert not list(folder.root.glob("models/*masked*"))


@pytest.mark.parametrize(
    ("role", "chosen", "code"),
    [
        ({"role": "a, public", "access": "read"}, {}, 2),
        ({"role": "a", "access": "admin"}, {}, 0),
        ({"role": "a", "access": "masked"}, {}, 0),
        ({"role": "a", "access": "read"}, {"config": {"grants": {"select": ["b"]}}}, 0),
    ],
)
def test_a_role_that_gets_no_grant_is_named(folder, role, chosen, code):
    write(folder, roles=[role], grant_roles=True, **chosen)
    assert "role-not-granted" in folder.rules(expect=code)


@pytest.mark.parametrize(
    ("settings", "column", "reason"),
    [
        ({}, EMAIL, "there is no key"),
        ({"hash_key_table": "a.b", "adapters": ["duckdb"]}, EMAIL, "only on postgres"),
        ({"hash_key_table": "a.b"}, {**EMAIL, "physicalType": "date"}, "not text"),
        ({"hash_key_table": "a.b"}, {**EMAIL, "classification": "public"}, "not a sensitive column"),
    ],
)
def test_a_hash_is_refused_where_it_would_not_hide(folder, settings, column, reason):
    folder.configure(**settings)
    write(folder, [{**column, **options(mask="hash")}], masked_view=True)
    code, output = folder.run("generate")
    assert code == 2 and any(reason in each["message"] for each in output["diagnostics"])


@pytest.mark.parametrize(
    ("query", "is_hidden"),
    [
        ("select max(salary) from {object}", True),
        ("select x from (select salary + 1 as x from {object}) as t", True),
        ("with t(x) as (select salary from {object}) select sum(x) from t", True),
        ("select (select max(salary) from {object})", True),
        ("select count(distinct email) from {object} where salary > 0", False),
        ("select sum(case when salary > 5 then 1 else 0 end) from {object}", False),
        ("select max(id) from {object}", False),
    ],
)
def test_a_sql_rules_result_is_hidden_if_it_can_be_a_value(folder, query, is_hidden):
    write(folder, [EMAIL, SALARY], quality=[{"type": "sql", "query": query, "mustBe": 0}])
    assert folder.rules("--strict") == []
    assert ("sensitive: true" in (folder.root / "models/orders.generated.yml").read_text()) == is_hidden


@pytest.mark.parametrize(
    ("condition", "is_exposed"),
    [
        ("date(email) > current_date", True),
        ("to_timestamp(email, 'YYYY') is null", True),
        ("email = 0", True),
        ("email < current_date", True),
        ("email in (1, 2)", True),
        ("length(email) = 0", False),
        ("email || 1 = 'a1'", False),
        ("email = 'a' or email is null", False),
    ],
)
def test_a_rule_that_converts_sensitive_text_in_any_way_is_named(folder, condition, is_exposed):
    write(folder, quality=[{"type": "sql", "query": f"select count(*) from {{object}} where {condition}", "mustBe": 0}])
    assert folder.rules() == ["sensitive-exposed"] * is_exposed


STORED = {"unique": {"column_name": "email", "config": {"store_failures": True}}}


@pytest.mark.parametrize(
    "keys",
    [
        {"quality": [{"type": "sql", "query": "select count(cast(email as integer)) from {object}", "mustBe": 0}]},
        {"quality": [{"type": "custom", "engine": "dbt", "implementation": STORED}]},
        {"columns": [{**EMAIL, **options(constraints=[{"type": "unique"}])}]},
    ],
)
def test_what_can_still_show_a_value_is_named(folder, keys):
    write(folder, **keys)
    assert folder.rules() == ["sensitive-exposed"]


@pytest.mark.parametrize(
    ("adapter", "config", "rules"),
    [
        ("bigquery", {"policy_tags": [TAG]}, []),
        ("databricks", {"column_mask": {"function": "f"}}, ["sensitive-exposed"]),
    ],
)
def test_a_fields_own_mask_is_applied_or_named(folder, adapter, config, rules):
    folder.configure(adapters=[adapter])
    street = {"name": "street", "physicalType": "string", **options(config=config)}
    write(folder, [{"name": "home", "physicalType": "struct", "properties": [street]}])
    folder.write("models/orders.sql", "{{ config(materialized='incremental') }} select 1")
    assert [rule for rule in folder.rules() if rule == "sensitive-exposed"] == rules
    assert ("protect()" in str(folder.model()["config"].get("pre_hook"))) == (not rules)


def test_a_sensitive_microbatch_model_gets_the_materializations(folder):
    for columns in ([], [EMAIL]):
        write(folder, columns, config={"materialized": "incremental", "incremental_strategy": "microbatch"})
        assert folder.rules() == []
        assert (folder.root / "macros/dbt_odcs.generated.sql").exists() == bool(columns)


def test_an_old_versions_view_is_no_way_round_the_new_ones_protection(folder):
    folder.configure(adapters=["postgres"])
    write(folder, [{**EMAIL, "id": "who"}], ROLES[:1], grant_roles=True)
    newer = (folder.root / "contracts/orders.yaml").read_text().replace("1.0.0", "2.0.0")
    folder.write("contracts/orders_v2.yaml", newer)
    (folder.root / "models/orders.sql").rename(folder.root / "models/orders_v2.sql")
    text = {"physicalType": "text"}
    olds = [
        {"name": "contact", "id": "who", **text},
        {"name": "loud", **text, **options(expression="upper(EMAIL)")},
        {"name": "kind", "classification": "internal", **text, **options(expression="right(email, 3)")},
        {"name": "plain", **text, **options(expression="'emails'")},
    ]
    write(folder, olds, served_from=2)
    told = [each["message"] for each in folder.run("generate")[1]["diagnostics"] if each["rule"] == "sensitive-exposed"]
    assert sorted(each.split()[0] for each in told) == ["Version", "`contact`", "`loud`"]
    columns = folder.model()["versions"][0]["columns"]
    assert [each["name"] for each in columns if "'masked': True" in str(each)] == ["contact", "loud"]


def test_a_dbt_rule_on_a_sensitive_model_tells_elementary_to_keep_no_sample(folder):
    rule = {"type": "custom", "engine": "dbt", "implementation": "unique"}
    for column, keeps_none in ((EMAIL, True), ({**ID, "name": "plain"}, None)):
        write(folder, [{**column, "quality": [rule]}])
        folder.rules()
        (test,) = folder.model()["columns"][1]["data_tests"]
        assert test["unique"]["config"]["meta"].get("disable_test_samples") is keeps_none
