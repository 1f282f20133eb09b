"""From a breach to its rows, wherever they are."""

import json
import re
import subprocess
import sys

import pytest

from harness.loads import AMOUNT, DAY, ID, add_model, incremental, load, show_rows, stages_of
from harness.project import V2Project, contract, options

GOOD = [(1, 10, 1), (2, 20, 1)]
BAD = [*GOOD, (3, -30, 777), (4, None, 777)]
SECRET = (ID, AMOUNT, {**DAY, "tags": ["pii"]})
AWKWARD = ['it\'s "$HOME" `id`; #1 \\n {{ x }}, a: b', "größe 😀 ##[error]", "007"]
SUPPORT = [{"channel": "#orders", "tool": "slack", "url": "https://chat.example.com/orders"}]
STOPPED = """{{ config(materialized='incremental', incremental_strategy='append') }}
select id, amount, day from {{ ref('outer_step') }} -- all of them
where id > {{ var('lowest') }} and id < {{ var('highest', 99) }}
{% if is_incremental() %} and id > (select max(id) from {{ this }}) {% endif %}"""


@pytest.fixture(scope="module")
def shop(new_project, adapter):
    lowest = {"lowest": 0} if adapter == "dbt-v2" else {"shop": {"lowest": 0}}  # there operations see only global vars
    project = new_project(adapter, settings={"max_quarantined_percent": 100}, vars=lowest)
    schema = project.warehouse.schema
    rules = [{"id": id_, "metric": "nullValues", "mustBe": 0} for id_ in AWKWARD]
    private = {"access": "private"}
    add_model(project, "awkward", columns=(ID, {"name": "amount", "physicalType": "integer", "quality": rules}, DAY))
    add_model(project, "blocked", columns=SECRET, config=private, on_violation="block", keys={"support": SUPPORT})
    add_model(project, "held", columns=SECRET, config=incremental("append"), since="day > 1", on_violation="quarantine")
    add_model(project, "stopped", columns=SECRET)
    project.write("models/stopped.sql", STOPPED)
    ephemeral = "{{ config(materialized='ephemeral') }}"
    project.write(
        "models/inner_step.sql", ephemeral + "with r as (select * from {{ source('lake', 'raw') }}) select * from r"
    )
    configured = "{{ config(meta={'list': '*'}) }} select {{ config.get('meta', {}).list }} "
    project.write("models/outer_step.sql", ephemeral + configured + "from {{ ref('inner_step') }}")
    for major, stem, where in ((1, "orders", ""), (2, "orders_v2", "where amount > 0")):
        project.write(f"models/{stem}.sql", f"select id, amount, day from {schema}.raw {where}")
        document = contract("orders", list(SECRET), version=f"{major}.0.0", table={"physicalType": "view"})
        project.write(f"contracts/{stem}.yaml", {**document, "support": SUPPORT})
    source = options(source={"name": "lake", "schema": schema})
    project.write("contracts/raw.yaml", contract("raw", list(SECRET), customProperties=source))
    project.generate()
    load(project, GOOD)
    project.dbt("run", "-s", "blocked", "held", "stopped")
    load(project, BAD)
    project.ran = project.dbt("run", expect=1)
    project.tested = project.dbt("test", "-s", "awkward", "orders", "source:lake", expect=1)
    return project


def commands(text, model):
    return re.findall(rf"See the rows: (dbt .*{{model: {model},.*)", text)


def paste(shop, command):
    """Runs a printed command with the arguments that a shell makes of it."""
    echo = f"dbt() {{ {sys.executable} -c 'import json, sys; print(json.dumps(sys.argv[1:]))' \"$@\"; }}; "
    words = subprocess.run(["sh", "-c", echo + command], capture_output=True, text=True, check=True).stdout
    return shop.dbt(*json.loads(words)).output


def table_rows(output):
    return [line for line in output.splitlines() if re.match(r"\| \d", line)]


def pasted_queries(shop, output):
    """The ids that each printed query gives."""
    queries = re.findall(r"(?ms)^    select .*?^    limit \d+;$", output)
    return [[int(row[0]) for row in shop.warehouse.sql(query)] for query in queries]


def test_a_blocked_private_model_gives_its_command_its_channel_and_its_rejected_rows(shop):
    message = shop.ran.result("blocked.v1")["message"]
    assert "Ask for help: #orders, https://chat.example.com/orders" in message
    shown = paste(shop, commands(message, "blocked")[1])
    assert "blocked__rejected" in shown.split("Reading ")[1].splitlines()[0]
    assert table_rows(shown) == ["| 3 | -30 | ***"]
    assert pasted_queries(shop, shown) == [[3]]


def test_with_no_clause_it_shows_each_that_is_breached(shop):
    shown = show_rows(shop, "{model: lake.raw}")
    assert table_rows(shown) == ["| 4 | null | ***", "| 3 | -30 | ***"]
    assert pasted_queries(shop, shown) == [[4], [3]]


def test_held_rows(shop):
    shown = show_rows(shop, "{model: held, clause: amount.required}")
    assert [line[:36] for line in table_rows(shown)] == ["| 4 | null | *** | amount.required |"]
    assert pasted_queries(shop, shown) == [[], [4]]


def test_an_old_version_and_the_command_in_dbts_summary(shop):
    result = shop.tested.result("orders_v1_quality")
    if not isinstance(shop, V2Project):  # its summary quotes no condition
        assert "fail if /* orders breaches its contract. See how: dbt run-operation" in result["message"]
        shown = paste(shop, re.search(r"dbt run-operation.*'", result["message"])[0])
        assert table_rows(shown) == ["| 4 | null | ***", "| 3 | -30 | ***"]
    command = commands(shop.tested.output, "orders")[0]
    assert command in result["compiled_code"]
    assert table_rows(paste(shop, command)) == ["| 4 | null | ***"]
    assert "Ask for help: #orders, https://chat.example.com/orders" in shop.tested.output
    assert "0 offending row(s) shown" in show_rows(shop, "{model: orders}")


def test_after_a_constraint_stopped_the_build_it_runs_the_models_sql(shop):
    assert shop.ran.statuses["stopped.v1"] == "error"
    left = stages_of(shop)  # by a build that failed where there is no transaction
    shown = show_rows(shop, "{model: stopped}")
    assert "Reading the model's SQL" in shown
    assert table_rows(shown) == ["| 4 | null | ***", "| 3 | -30 | ***"]  # and no repeat of the old keys
    assert pasted_queries(shop, shown) == [[4], [3]]
    with_vars = shop.dbt("run-operation", "dbt_odcs.show_rows", "--args", "{model: stopped}", "--vars", "{lowest: 3}")
    assert table_rows(with_vars.output) == ["| 4 | null | ***"]
    assert stages_of(shop) == left


def test_an_awkward_clause_id_survives_the_shell(shop):
    printed = commands(shop.tested.output, "awkward")
    assert [table_rows(paste(shop, command)) for command in printed] == [["| 4 | null | 777"]] * len(AWKWARD)
    assert "##[" not in shop.tested.output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("{model: stopped, clause: amount.minimun}", "Did you mean `amount.minimum`?"),
        ("{model: stopped, clause: amount.column}", "has no rows to show: it is about the table's columns"),
    ],
)
def test_a_wrong_name_is_an_error(shop, arguments, words):
    assert words in show_rows(shop, arguments, expect=1)
