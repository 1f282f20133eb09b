"""`lint` follows sensitive columns through compiled SQL."""

import json

import pytest
from click.testing import CliRunner

from dbt_odcs.cli import cli
from exporting import column, write_contract
from harness.project import contract
from manifests import model, write_manifest

PEOPLE = model("people", version=1)
ORDERS = model("orders")
PUBLIC = {"access": "public"}
UNKNOWN = "?"


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dbt_project.yml").write_text("name: shop\n")
    properties = [column("id"), column("email", classification="restricted"), column("Home Town", tags=["PII"])]
    write_contract(tmp_path, contract("people", properties))
    return tmp_path


def lint(root, *nodes, adapter="duckdb", arguments=()):
    if nodes:
        write_manifest(root / "target/manifest.json", PEOPLE, ORDERS, *nodes, adapter=adapter)
    result = CliRunner().invoke(cli, ["lint", "--format", "json", *arguments], catch_exceptions=False)
    assert result.exit_code == 0 and not result.stderr, result.output
    found = json.loads(result.stdout)["diagnostics"]
    return [each for each in found if each["rule"] in ("unclassified-column", "unfollowed-sql")]


def paths(found):
    return [each["message"].partition("classification: ")[2] or UNKNOWN for each in found]


CASES = {
    "duckdb": {
        'select EMAIL as Contact, id from "db"."main"."people"': "contact",
        'select upper("Home Town") as town, md5(email) as hash from people': "town, hash",
        "select * from people": "email, home town",
        'select * exclude (email, "Home Town") from people': "",
        'select * replace (null as email) from people where "Home Town" = 1': "home town",
        "with a as (select * from people), b as (select a.email as e, age from a) select * from b": "e",
        "with a as (select * from people) select a.age, height from a": "",
        "with people as (select 'x' as email from main.people) select email from people": "",
        "with a(x, y) as (select id, email from people) select x, y from a": "y",
        "with a as (select email as contact from people) select contact, total from a join orders on true": "contact",
        "select o.email, total from orders o join people p on o.email = p.email": "",
        "select o.*, p.email as e from orders o join people p using (customer_id)": "e",
        "select count(email) a, count(distinct email) b, approx_count_distinct(email) c, count(*) d from people": "",
        "select sum(case when email like '%x' then 1 else 0 end) a, sum(if(email = '', 1, 0)) b from people": "",
        "select sum(age) filter (where email = '') a, list(id order by email) b from people": "",
        "select sum(if(id = 1, email, 0)) a, max(email) b, list(email order by id) c from people": "a, b, c",
        "select email is not null as a, row_number() over (partition by email order by email) as b from people": "",
        "select lag(email) over (order by id) as a, email like '%.gov' as b from people order by email": "a, b",
        "select id, 'x' as c from orders union all select id, email from people": "c",
        "select arg_max(id, email) a, min_by(email, id) b from people": "b",
        "select id from orders except select email from people": "",
        "select (select max(email) from people) a, (select id from people where email = o.x) b from orders o": "a",
        "select (select p.email) as a, exists (select email) as b from people p": "a",
        "select t.part from people, unnest(string_split(email, '@')) as t(part)": "part",
        "select email.domain as a, {'e': email} as b, people.email['x'] as c from people": "a, b, c",
        "with recursive r as (select email e, 1 n from people union select e, n from r) select * from r": "e",
        "(select lower(email) as a, a as b from people);": "a, b",
        "select to_json(p) as a from people p": UNKNOWN,
        "select columns('e.*') from people": UNKNOWN,
        "select a, b from people as p(a, b)": UNKNOWN,
        "select id, x from orders union all select * from people": UNKNOWN,
        "select 1 as a, 2 as b union all by name select email as b, id as a from people": UNKNOWN,
        "unpivot people on email": UNKNOWN,
        "select * from people unpivot (v for k in (email))": UNKNOWN,
        "select from from": UNKNOWN,
    },
    "postgres": {
        "select l.x from people p cross join lateral (select p.email as x) l": "x",
        "select string_agg(email, ',' order by id) a, email::text b from people": "a, b",
        "select percentile_cont(0.5) within group (order by email) a from people": "a",
        "select e.value a, x.b from people, jsonb_array_elements(email) e, jsonb_to_record(email) x(b text)": "a, b",
        "select sum((email like '%x')::int) a, sum(case when email = '' then 1 else null end) b from people": "",
        "select value, e, id from people, jsonb_each(email), lateral regexp_split_to_table(email, ',') e": "value, e",
        "select e, g from people, unnest(email) e, generate_series(1, id) g": "e",
        "select sum(email::int) a from people": "a",
        "select row_to_json(p.*) as a from people p": UNKNOWN,
    },
    "snowflake": {
        'select email as contact, "ID" from DB.MAIN.PEOPLE': "contact",
        "select f.value:x::text as a from people, lateral flatten(input => email) f": "a",
        "select listagg(id) within group (order by email) a, listagg(email, ',') b from people": "b",
        "select object_construct(*) as a from people": UNKNOWN,
    },
    "bigquery": {
        "select * except (`Home Town`) from `my-project`.`main`.`people`": "email",
        "select part from `p`.`main`.`people`, unnest(split(email)) as part": "part",
        "select part from `p`.`main`.`people` p, p.email as part": "part",
        "select countif(email = '') a, array(select x from unnest(split(email)) x) b from people": "b",
        "select to_json_string(p) as a from people p": UNKNOWN,
    },
    "spark": {"select x from people lateral view explode(split(email, '@')) t as x": "x"},
    "mystery": {"select email as a from people": "a"},
}


@pytest.mark.parametrize(("adapter", "sql"), [(adapter, sql) for adapter, cases in CASES.items() for sql in cases])
def test_what_an_output_is_made_from(root, adapter, sql):
    found = lint(root, model("out", sql, [PEOPLE, ORDERS], **PUBLIC), adapter=adapter)
    assert sorted(path.rpartition("out.")[2] for path in paths(found)) == sorted(
        filter(None, CASES[adapter][sql].split(", "))
    )


def test_the_path_leads_through_private_and_ephemeral_models_to_the_contracts_line(root):
    write_contract(root, contract("mailing", [column("id"), column("customer_contact")]))
    inner = model("inner", "select email as e from people", [PEOPLE])
    staged = model("staged", "with __dbt__cte__inner as (select 1) select e as f from __dbt__cte__inner", [inner])
    (found,) = lint(root, inner, staged, model("mailing", "select f as customer_contact from staged", [staged]))
    assert paths([found]) == ["people.v1.email -> inner.e -> staged.f -> mailing.customer_contact"]
    lines = (root / found["path"]).read_text().splitlines()
    assert "customer_contact" in lines[found["line"] - 1]


def test_a_classification_ends_the_path_or_starts_a_new_one(root):
    sql = "select email as a, email as b from people"
    said = model("said", sql, [PEOPLE], {"a": "internal", "b": "pii"}, **PUBLIC)
    assert paths(lint(root, said, model("out", "select * from said", [said], **PUBLIC))) == ["said.b -> out.b"]


def test_a_label_in_dbts_own_yaml_counts_where_the_contract_has_none(root):
    write_contract(root, contract("staff", [column("a"), column("b", classification="public")]))
    staff = model("staff", columns={"a": "restricted", "b": "restricted"})
    assert paths(lint(root, staff, model("out", "select a, b from staff", [staff], **PUBLIC))) == ["staff.a -> out.a"]


def test_the_setting_says_what_is_sensitive(root):
    (root / "dbt_project.yml").write_text("{name: shop, vars: {dbt_odcs: {sensitive: [pii]}}}")
    found = lint(root, model("out", "select * from people", [PEOPLE], **PUBLIC))
    assert paths(found) == ["people.v1.home town -> out.home town"]


def test_a_masked_view_is_clean(root):
    masked = model("people_masked", "select md5(email) as email from people", [PEOPLE], {"email": "restricted"})
    masked["config"] = {"meta": {"odcs_masks": "people"}}
    assert lint(root, masked, model("out", "select * from people_masked", [masked], **PUBLIC)) == []


def test_consumers_are_followed_through_a_ref_and_through_a_source(root):
    source = model("people", kind="source", package="finance", source_name="shop", schema="prod")
    by_ref = model("by_ref", "select email as a from prod.people", [PEOPLE], package="finance", **PUBLIC)
    by_source = model("by_source", "select email as b from prod.people", [source], package="finance", **PUBLIC)
    consumer = write_manifest(root / "finance.json", PEOPLE, source, by_ref, by_source, project="finance")
    expected = {"people.v1.email -> finance.by_ref.a", "finance.shop.people.email -> finance.by_source.b"}
    assert set(paths(lint(root, arguments=["--consumer", consumer]))) == {*expected, UNKNOWN}
    assert set(paths(lint(root, ORDERS, arguments=["--consumer", consumer]))) == expected


def test_what_cannot_be_followed_is_named_only_where_it_reads_a_sensitive_column(root):
    assert ["Without a manifest" in each["message"] for each in lint(root)] == [True]
    found = lint(
        root,
        model("scored", "def model(): pass", [PEOPLE], language="python"),
        model("vouched", "select from from", [PEOPLE], {"a": "pii"}),
        model("parsed_only", None, [PEOPLE]),
        model("harmless", "select from from", [ORDERS]),
    )
    named = {
        name: each["severity"]
        for each in found
        for name in ("scored", "vouched", "parsed_only", "harmless")
        if name in each["message"]
    }
    assert named == {"scored": "warning", "vouched": "note", "parsed_only": "note"}


def test_a_cycle_is_named(root):
    (found,) = lint(root, model("a", "", [model("b")]), model("b", "", [model("a")]))
    assert "model.shop.a" in found["message"]
