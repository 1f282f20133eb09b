"""Sensitive columns hold a marker, every kind of clause is breached, and no output holds the marker."""

import json
import re
from datetime import datetime, timedelta, timezone

import pytest

from harness.loads import incremental, rows_of
from harness.project import contract, measurements, options
from harness.systems import on

MODES = ("fail", "block", "quarantine")
# A text, a number, a date, and that date as seconds and as an age would give it away.
MARKER = re.compile(r"(?i)zq9marker|7[.,]?654[.,]?321|1987-06-05|5498496\d\d")
PII = {"classification": "restricted"}
ID = {"name": "id", "physicalType": "integer", "primaryKey": True}
CITY = {"name": "city", "physicalType": "text", "required": True}
EMAIL = {"name": "email", "physicalType": "text", **PII}
FORMS = {"minLength": 40, "maxLength": 50, "pattern": "^a", "format": "uuid"}
COLUMNS = [
    {"name": "id", "physicalType": "integer", "logicalTypeOptions": {"minimum": 2}},
    {
        **EMAIL,
        "unique": True,
        "enum": ["a"],
        "logicalTypeOptions": FORMS,
        "relationships": [{"to": "cities.city"}],
        "quality": [
            {"metric": "duplicateValues", "mustBe": 0},
            {"metric": "invalidValues", "arguments": {"pattern": "^a"}, "mustBe": 0},
            {"type": "sql", "query": "select max({property}) from {object}", "mustBe": 0},
            {"type": "custom", "engine": "dbt", "implementation": "unique"},
        ],
    },
    *(
        {"name": f"as_{type_}", "physicalType": "text", "logicalType": type_, "logicalTypeOptions": limits, **PII}
        for type_, limits in {
            "integer": {"minimum": 1, "multipleOf": 2},
            "date": {"minimum": "2020-01-01"},
            "timestamp": {"maximum": "2020-01-01T00:00:00Z"},
            "object": {"required": ["a"]},
        }.items()
    ),
    {
        "name": "salary",
        "physicalType": "integer",
        "tags": ["PII"],
        "logicalTypeOptions": {"maximum": 10, "multipleOf": 2},
        "quality": [
            {"id": "top", "type": "sql", "query": "select max(salary) from {object}", "mustBeLessThan": 10},
            {"id": "mean", "type": "sql", "query": "select cast(avg(salary) + 0.5 as real) from {object}", "mustBe": 1},
            {"id": "kept", "type": "sql", "query": "select min({property}) from {object}", "mustBeGreaterThan": 0},
            {"id": "rich", "type": "sql", "query": "select count(*) from {object} where salary > 10", "mustBe": 0},
        ],
    },
    {"name": "born", "physicalType": "date", "logicalTypeOptions": {"minimum": "2000-01-01"}, **PII},
    {
        "name": "profile",
        "physicalType": "json",
        "logicalType": "object",
        "properties": [{"name": "phone", "logicalType": "integer", "required": True, **PII}],
    },
]
TEXTS = ", ".join(f"email as {column['name']}" for column in COLUMNS if column["name"].startswith("as_"))
KEYED = [{**ID, "primaryKey": False}, {**CITY, "required": False}, {**EMAIL, "primaryKey": True}]
REFUSING = {
    "null_table": ([ID, CITY, EMAIL], None),
    "null_merge": ([ID, CITY, EMAIL], incremental("delete+insert", "id")),
    "key_table": (KEYED, {"sql_header": "select 1;"}),
    "key_merge": (KEYED, incremental("append")),
}
# The model's own SQL and indexes, whose errors only Postgres lets us catch.
CAST = "select id, cast(case when id > 1 then email end as integer) as age, email from main.raw"
SMALL = {"name": "salary", "physicalType": "decimal(4,2)", **PII}
AGE = {"name": "age", "physicalType": "integer"}


def load(project, rows):
    project.warehouse.sql("drop table if exists main.raw cascade")
    project.warehouse.sql(
        "create table main.raw as select id, cast(city as text) as city, cast(email as text) as email,"
        " 7654321 as salary, date '1987-06-05' as born, cast('{\"phone\": \"zq9marker\"}' as json) as profile"
        f" from (values {rows}) as given(id, city, email)"
    )


def add(project, name, columns, select, config=None, levels=(), **chosen):
    project.write(f"models/{name}.sql", f"{{{{ config({config}) }}}}\n" * bool(config) + select)
    document = contract(name, columns, slaProperties=list(levels), customProperties=options(**chosen))
    project.write(f"contracts/{name}.yaml", document)


def levels(name):
    arrived = options(compare_to={"model": "cities", "columns": ["city"]})
    return [
        {"id": "fresh", "property": "latency", "value": "1d", "element": f"{name}.born"},
        {"property": "retention", "value": "1y", "element": f"{name}.born"},
        {"property": "completeness", "value": 100, "element": f"{name}.email", "customProperties": arrived},
    ]


@pytest.fixture(scope="module", params=on("duckdb", "postgres"))
def shop(new_project, request):
    settings = {"history": True, "max_quarantined_percent": 100, "key_constraints": True}
    settings["alerts"] = [{"url_env": "ALERT_URL"}]
    project = new_project(request.param, settings=settings)
    project.write(
        "models/cities.sql", "{{ config(materialized='table') }} select max(email) || 'x' as city from main.raw"
    )
    everything = f"-- {{{{ ref('cities') }}}}\nselect id, email, {TEXTS}, salary, born, profile from main.raw"
    for mode in MODES:
        add(project, f"all_{mode}", COLUMNS, everything, levels=levels(f"all_{mode}"), on_violation=mode)
        for name, (columns, config) in REFUSING.items() if mode == "fail" else [("null_merge", REFUSING["null_merge"])]:
            add(project, f"{name}_{mode}", columns, "select id, city, email from main.raw", config, on_violation=mode)
    add(project, "all_by_clause", COLUMNS, everything, levels=levels("all_by_clause"), tests="by_clause")
    add(project, "people", [CITY, EMAIL], "select distinct 'Bergen' as city, email from main.raw")
    level = {"property": "completeness", "value": 100, "element": "sent.city"}
    arrived = [
        {**level, "id": key, "customProperties": options(compare_to={"model": "people", "columns": [key]})}
        for key in ("email", "city")
    ]
    add(project, "sent", [CITY], "select 'Oslo' as city", levels=arrived, tests="by_clause")
    if request.param == "postgres":
        own = "begin; delete from {{ given.target_relation }}; commit;"
        project.write("macros/own.sql", f"{{% macro get_incremental_own_sql(given) %}}{own}{{% endmacro %}}")
        add(project, "own_strategy_fail", [EMAIL], "select email from main.raw", incremental("own"))
        for mode in MODES[:2]:
            add(project, f"cast_table_{mode}", [{**AGE, "name": "id"}, AGE, EMAIL], CAST, on_violation=mode)
        begin = str(datetime.now(timezone.utc).date() - timedelta(days=1))
        batches = incremental("microbatch", "id", event_time="born", batch_size="day", begin=begin)
        today = "select id, city, email, born from main.raw where id = 1 or '{{ model.batch and model.batch.id }}' >"
        select = f"{today} '{begin.replace('-', '')}'"  # the bad row is not in the first batch
        add(project, "batches_fail", [ID, CITY, EMAIL, COLUMNS[-2]], select, batches)
    else:
        again = {"post_hook": "insert into {{ this }} select * from {{ this }}"}
        add(project, "hooked", KEYED[2:], "select distinct email from main.raw", again)
    index = {"indexes": [{"columns": ["email"], "unique": True}]}
    large = "select cast(case when id > 1 then salary else 1 end as decimal(4, 2)) as salary from main.raw"
    for mode in MODES[:2]:
        add(project, f"index_{mode}", [EMAIL], "select email from main.raw", index, on_violation=mode)
        add(project, f"large_{mode}", [SMALL], large, on_violation=mode)
    add(project, "index_merge_fail", [EMAIL], "select distinct email from main.raw", incremental("append", **index))
    wide = "select cast(salary as hugeint) * 1e15::hugeint as salary from main.raw"
    grown = f"{{% if is_incremental() %}}{wide}{{% else %}}select cast(1 as bigint) as salary{{% endif %}}"
    if request.param == "duckdb":
        guessed = [{"name": "salary", "logicalType": "integer", **PII}]
        add(project, "grown_fail", guessed, grown, incremental("append"), extra_columns="allow")
    source = options(source={"name": "lake", "schema": "main"})
    latency = levels("raw")[:1]
    project.write("contracts/raw.yaml", contract("raw", COLUMNS[-2:-1], slaProperties=latency, customProperties=source))
    project.generate()

    load(project, "(1, 'Oslo', 'zq9marker@example.com')")
    project.first = project.dbt("run", "--select", "*_fail", "*_merge_*", "cities", "odcs_results")
    load(project, "(1, 'Oslo', 'zq9marker@example.com'), (2, null, 'zq9marker@example.com')")
    project.built = project.dbt("build", "--store-failures", "--exclude", "package:dbt_odcs", expect=1)
    outputs = [project.first.output, project.built.output, project.read("target/run_results.json")]
    outputs.append(project.odcs("report", "--out", "target/site", expect=None).stdout)
    project.told = [project.odcs(*each).stdout for each in (["notify", "--dry-run"], ["metrics"])]
    shown = "{% for name in ['all_fail', 'all_block', 'null_merge_quarantine', 'null_table_fail', 'lake.raw'] %}"
    project.write(
        "macros/show.sql",
        f"{{% macro show() %}}{shown}{{% do dbt_odcs.show_rows(name) %}}{{% endfor %}}{{% endmacro %}}",
    )
    project.shown = project.dbt("run-operation", "show").output
    project.outputs = [*outputs, *project.told, project.shown]
    return project


def test_every_clause_was_breached(shop):
    records = [
        each for test, found in measurements(shop.built).items() if "all_fail" in test for each in found.values()
    ]
    assert {each["check"] for each in records if each["status"] != "pass"} >= {
        *("minimum", "maximum", "multipleOf", "minLength", "pattern", "format", "enum", "unique", "type"),
        *("relationship", "duplicateValues", "invalidValues", "sql", "freshness", "retention", "arrived"),
    }
    assert shop.built.statuses["all_block.v1"] == "error"
    assert shop.built.statuses["sent_v1_email"] == "fail"
    assert shop.warehouse.sql("select * from main_dbt_test__audit.sent_v1_city") == [("Bergen", None)]
    assert "| 2 | null | ***" in shop.shown


def test_no_output_holds_the_marker(shop):
    files = [
        file for folder in ("logs", "target", "models") for file in (shop.root / folder).rglob("*") if file.is_file()
    ]
    assert {"dbt.log", "index.html"} <= {file.name for file in files}
    texts = {
        str(file): file.read_text(errors="replace") for file in files if file.suffix not in (".gpickle", ".msgpack")
    }
    # dbt-duckdb logs each error itself, here that of a cast in a model's own SQL.
    log = str(shop.root / "logs" / "dbt.log")
    texts[log] = re.sub(r"duckdb error: Conversion Error: Could not cast value \d+ to DECIMAL\(4,2\)", "", texts[log])
    texts |= dict(enumerate(shop.outputs))
    tables = shop.warehouse.sql(
        "select table_schema, table_name from information_schema.tables"
        " where table_schema like '%audit' or table_name = 'odcs_results'"
    )
    assert len(tables) > 30
    every = " union all ".join(f'select cast(t as text) from "{schema}"."{name}" as t' for schema, name in tables)
    texts["tables"] = json.dumps(shop.warehouse.sql(every))
    assert "born is too old" in texts["tables"] and all("all_fail" in text for text in shop.told)
    leaks = {
        name: text[max(0, found.start() - 200) : found.end()]
        for name, text in texts.items()
        if (found := MARKER.search(text))
    }
    assert leaks == {}


def test_a_measured_value_is_kept_only_where_it_is_a_count(shop):
    found = {
        id_: each for test, of in measurements(shop.built).items() if "all_fail" in test for id_, each in of.items()
    }
    measured = {id_: (found[id_]["status"], found[id_]["measured"]) for id_ in ("top", "kept", "rich", "fresh")}
    assert measured == {
        "top": ("fail", None),
        "kept": ("pass", None),
        "rich": ("fail", 2),
        "fresh": ("fail", None),
    }
    assert found["top"]["message"] == "the query returned a sensitive value, the contract promises less than 10"
    assert not shop.manifest["sources"]["source.shop.lake.raw"]["loaded_at_field"]


def test_the_constraints_still_refuse_the_rows(shop):
    for name in REFUSING:
        assert shop.built.statuses[f"{name}_fail.v1"] == "error"
        assert rows_of(shop, f"{name}_fail", "id, city") == [(1, "Oslo")]
    for name in ("index_fail", "index_block", "index_merge_fail", "large_fail", "large_block"):
        assert shop.built.statuses[f"{name}.v1"] == "error"
    if shop.warehouse.name == "duckdb":
        assert "salary does not fit its type BIGINT" in shop.built.result("grown_fail.v1")["message"]
        assert "email is repeated or null" in shop.built.result("hooked.v1")["message"]
    refused = shop.warehouse.sql(
        "select distinct node_name, clause from main.odcs_results where node_name like '%e_fail' and status = 'fail'"
    )
    assert {
        ("null_table_fail", "city.required"),
        ("key_table_fail", "primaryKey"),
        ("key_merge_fail", "primaryKey"),
    } <= set(refused)
    if shop.warehouse.name == "postgres":
        assert shop.built.output.count("invalid input syntax for type integer: ***") >= 2
        assert shop.built.statuses["batches_fail.v1"] == "partial success"
        assert shop.built.statuses["own_strategy_fail.v1"] == "success"
        assert "could not create unique index" in shop.built.output
        responses = [each["adapter_response"] for each in shop.first.results if "_table_" in each["unique_id"]]
        assert {(each["_message"], each["rows_affected"]) for each in responses} == {("INSERT 0 1", 1)}
