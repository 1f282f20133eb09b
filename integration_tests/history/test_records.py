"""What history and the report make of held, tolerated and blocked rows, also from dbt's artifacts alone."""

import json
import re
import shutil

import pytest

from harness.history import table
from harness.project import contract, options

REASON = "Refund <b>100</b> isn't in"
# Each day has a good row. The first has no bad one, the second has two, and the third has one.
ROWS = """
select id, cast('2020-01-01' as date) + days as day
from (values (1, 0), (2, 1), (-1, 1), (-2, 1), (3, 2), (-3, 2)) as written (id, days)
"""
BATCHES = (
    "materialized='incremental', incremental_strategy='microbatch', event_time='day', unique_key='id',"
    " batch_size='day', begin='2020-01-01', on_schema_change='fail'"
)
HOLD = {"on_violation": "quarantine"}
MODELS = {
    "held": ("", HOLD),
    "held_batches": (BATCHES, HOLD),
    "tolerated": ("", {}),
    "tolerated_batches": (BATCHES, {"scope": "batch"}),
    "tolerated_whole": (BATCHES, {}),
    "blocked": ("", {}),
    "some_batches": (BATCHES, {}),
    "tolerated_then_error": ("post_hook={'sql': 'select nonsense', 'transaction': false}", {}),
}


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project("postgres", settings={"history": True, "max_quarantined_percent": 100})
    properties = [
        {"name": "id", "logicalType": "integer", "physicalType": "integer", "logicalTypeOptions": {"minimum": 0}},
        {"name": "day", "physicalType": "date"},
    ]
    project.write("models/raw.sql", "{{ config(event_time='day') }}" + ROWS)
    for name, (config, own) in MODELS.items():
        gated = options(**{"on_violation": "block", **own})
        project.write(f"contracts/{name}.yaml", contract(name, properties, customProperties=gated))
        project.write(
            f"models/{name}.sql", f"{{{{ config({config or 'tags=[]'}) }}}} select * from {{{{ ref('raw') }}}}"
        )
    project.generate()
    accepted = [{"model": name, "clause": "id.minimum", "reason": REASON} for name in MODELS if "tolerated" in name]
    days = ["--event-time-start", "2020-01-01", "--event-time-end", "2020-01-04"]
    project.dbt("build", *days, "--vars", json.dumps({"odcs_accept": accepted}), "--select", "raw+", expect=1)
    project.odcs("report", "--out", "with_history")
    shutil.rmtree(project.root / "target/run/dbt_odcs")
    project.odcs("report", "--out", "latest_run")
    return project


@pytest.mark.parametrize(
    ("node", "clause", "expected"),
    [
        ("held", "id.minimum", ("build", "warn", 0, 3, None)),
        ("held_batches", "id.minimum", ("build", "warn", 0, 3, None)),
        ("tolerated", "id.minimum", ("build", "warn", 3, None, REASON)),
        ("tolerated_batches", "id.minimum", ("build", "warn", 3, None, REASON)),
        ("tolerated_whole", "id.minimum", ("build", "warn", 3, None, REASON)),
        ("blocked", "id.minimum", ("blocked", "fail", 3, None, None)),
        ("blocked", "dbt.build", ("blocked", "fail", None, None, None)),
        ("some_batches", "id.minimum", ("blocked", "fail", 2, None, None)),
        ("some_batches", "dbt.build", ("build", "fail", None, None, None)),
        ("tolerated_then_error", "dbt.build", ("build", "error", None, None, None)),
    ],
)
def test_history(project, node, clause, expected):
    (row,) = table(project, f"odcs_results where node_name = '{node}' and clause = '{clause}'")
    assert tuple(row[name] for name in ("stage", "status", "measured", "held_rows", "tolerated")) == expected


@pytest.mark.parametrize("site", ["with_history", "latest_run"])
@pytest.mark.parametrize(
    ("page", "status", "text"),
    [
        ("held", "Warning", "3 rows held in quarantine"),
        ("held_batches", "Warning", "3 rows held in quarantine"),
        ("tolerated", "Warning", "Tolerated: Refund &lt;b&gt;100"),
        ("blocked", "Build blocked", "was not published"),
        ("some_batches", "Build blocked", "only the others were published"),
        ("tolerated_then_error", "Error", "dbt could not build the model"),
    ],
)
def test_the_report(project, site, page, status, text):
    html = project.read(f"{site}/contracts/{page}-v1.html")
    assert re.search(r'<h1>.*class="badge \w+">(.*?)<', html)[1] == status
    assert text in html
