"""What history and the report make of the gate's records. A macro stands in for the gate, to give each kind."""

import json
import re
import shutil

import pytest

from harness.history import table
from harness.project import contract

REASON = "Refund <b>100</b> isn't in"
AUDIT = """
{% macro audit(status, stage, more={}) %}
  {% if execute %}
    {% set node = graph.nodes[model.unique_id] %}
    {% set record = dict(more, clause='id.minimum', check='minimum', status=status, measured=2, unit='rows') %}
    {% do dbt_odcs._remember(dbt_odcs._subject(node, dbt_odcs._contract_of(node)), [record], stage) %}
    {% if stage == 'blocked' %}{{ exceptions.raise_compiler_error('words that nothing reads') }}{% endif %}
  {% endif %}
{% endmacro %}
"""
BATCHES = (
    "materialized='incremental', incremental_strategy='microbatch', event_time='day', unique_key='id',"
    " batch_size='day', begin='2020-01-01', on_schema_change='fail'"
)
TOLERATED = f"{{{{ audit('warn', 'gate', {json.dumps({'tolerated': REASON})}) }}}}"
HELD = "{{ audit('warn', 'gate', {'held': 2}) }}"
SECOND_BLOCKED = (
    "{{ audit('fail', 'blocked') if model.batch and model.batch.id == '20200102' else audit('pass', 'gate') }}"
)


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project("postgres", settings={"history": True})
    project.write("macros/audit.sql", AUDIT)
    # dbt runs a post-hook for the last batch only, so these audit while their SQL is compiled.
    batched = {"held_batches": HELD, "tolerated_batches": TOLERATED, "some_batches": SECOND_BLOCKED}
    hooks = {
        "held": [HELD],
        "tolerated": [TOLERATED],
        "blocked": ["{{ audit('fail', 'blocked') }}"],
        "late_error": ["{{ audit('pass', 'gate') }}", {"sql": "select nonsense", "transaction": False}],
    }
    properties = [
        {"name": "id", "logicalType": "integer", "physicalType": "integer", "logicalTypeOptions": {"minimum": 0}},
        {"name": "day", "physicalType": "date"},
    ]
    for name in (*batched, *hooks):
        config = f"post_hook={json.dumps(hooks[name])}" if name in hooks else BATCHES
        audit = f"{{% if model.batch %}}{batched[name]}{{% endif %}}" if name in batched else ""
        project.write(f"contracts/{name}.yaml", contract(name, properties))
        project.write(
            f"models/{name}.sql", f"{{{{ config({config}) }}}}{audit} select 1 as id, date '2020-01-01' as day"
        )
    project.generate()
    days = ["--event-time-start", "2020-01-01", "--event-time-end", "2020-01-04"]
    project.dbt("build", *days, "--exclude", "package:dbt_odcs", expect=1)
    project.odcs("report", "--out", "with_history")
    shutil.rmtree(project.root / "target/run/dbt_odcs")
    project.odcs("report", "--out", "latest_run")
    return project


@pytest.mark.parametrize(
    ("node", "clause", "expected"),
    [
        ("held", "id.minimum", ("gate", "warn", 2, 2, None)),
        ("held_batches", "id.minimum", ("gate", "warn", 6, 6, None)),
        ("tolerated", "id.minimum", ("gate", "warn", 2, None, REASON)),
        ("tolerated_batches", "id.minimum", ("gate", "warn", 6, None, REASON)),
        ("blocked", "dbt.build", ("blocked", "fail", None, None, None)),
        ("some_batches", "id.minimum", ("blocked", "fail", 2, None, None)),
        ("some_batches", "dbt.build", ("build", "fail", None, None, None)),
        ("late_error", "id.minimum", ("gate", "pass", 2, None, None)),
        ("late_error", "dbt.build", ("build", "error", None, None, None)),
    ],
)
def test_history(project, node, clause, expected):
    (row,) = table(project, f"odcs_results where node_name = '{node}' and clause = '{clause}'")
    assert tuple(row[name] for name in ("stage", "status", "measured", "held_rows", "tolerated")) == expected


@pytest.mark.parametrize("site", ["with_history", "latest_run"])
@pytest.mark.parametrize(
    ("page", "status", "text"),
    [
        ("held", "Warning", "2 rows held in quarantine"),
        ("tolerated", "Warning", "Tolerated: Refund &lt;b&gt;100"),
        ("blocked", "Build blocked", "was not published"),
        ("some_batches", "Build blocked", "only the others were published"),
        ("late_error", "Error", "dbt could not build the model"),
    ],
)
def test_the_report(project, site, page, status, text):
    html = project.read(f"{site}/contracts/{page}-v1.html")
    assert re.search(r'<h1>.*class="badge \w+">(.*?)<', html)[1] == status
    assert text in html
