"""Tolerances and odcs_accept, on tests and gates. The steps build on one another."""

from datetime import datetime, timedelta, timezone

import pytest

from harness.loads import AMOUNT, DAY, ID, add_model, incremental, load, rows_of
from harness.project import contract, options

GOOD = [(1, 10, 1), (2, 20, 1)]
NEGATIVE = [*GOOD, (3, -30, 2), (4, -40, 2)]
BROKEN = [*GOOD, (5, None, 2), (6, 60, 2), (6, 61, 2), (None, 70, 2)]
TODAY = datetime.now(timezone.utc).date()
OWN_TEST = {"id": "own", "type": "custom", "engine": "dbt", "implementation": "not_null"}
MODES = {"tested": "fail", "blocking": "block", "holding": "quarantine"}
LIMITS = {
    "within": {"max_rows": 2},
    "beyond": {"max_rows": 1},
    "expired": {"expires": TODAY - timedelta(days=1)},
}
CONSTRAINED = {
    "rebuilt": {},
    "staged": {"on_violation": "block"},
    "grown": {"config": incremental("append"), "since": "day > 1"},
    "grown_staged": {"config": incremental("append"), "since": "day > 1", "on_violation": "block"},
}


def tolerance(model, clause="amount.minimum", **keys):
    return {"model": model, "clause": clause, "expires": TODAY + timedelta(days=1), "reason": "It's {{ due }}", **keys}


@pytest.fixture(scope="module")
def shop(new_project, adapter):
    tolerances = [tolerance(f"{name}_{limit}", **keys) for name in MODES for limit, keys in LIMITS.items()]
    tolerances += [tolerance(name, clause) for name in CONSTRAINED for clause in ("amount.required", "primaryKey")]
    tolerances += [tolerance("lake.raw"), tolerance("lake.raw", "extra"), tolerance("half.v1", "amount.required")]
    settings = {"history": True, "max_quarantined_percent": 100}
    project = new_project(adapter, settings=settings)
    for name, mode in MODES.items():
        for limit in LIMITS:
            add_model(project, f"{name}_{limit}", on_violation=mode)
    for name, keywords in {**CONSTRAINED, "half": {}}.items():
        add_model(project, name, source="broken", **keywords)
    for name in ("misspelt", "astray"):
        add_model(project, name)
    source = options(source={"name": "lake", "schema": project.warehouse.schema})
    project.write("contracts/raw.yaml", contract("raw", [ID, AMOUNT], customProperties=source))
    load(project, GOOD)
    load(project, GOOD, "broken")
    project.generate()
    project.dbt("run", "-s", "grown", "grown_staged", "blocking_beyond", "blocking_expired")

    project.configure(**settings, tolerances=[tolerance("tested_beyond")], targets={"dev": {"tolerances": tolerances}})
    project.generate("--check")
    unchecked = [tolerance("misspelt", max_row=1), tolerance("astray", "amount.minimun")]
    project.configure(**settings, targets={"dev": {"tolerances": tolerances + unchecked}})
    load(project, NEGATIVE)
    load(project, BROKEN, "broken")
    project.bad = project.dbt("build", expect=1)
    return project


def test_within_its_limits_a_breach_warns_with_the_reason_and_is_published(shop):
    for name in MODES:
        assert rows_of(shop, f"{name}_within") == NEGATIVE
        assert shop.bad.statuses[f"{name}_within_v1_quality"] == "warn"
    assert rows_of(shop, "holding_within__quarantine") == []
    assert [shop.bad.statuses[f"lake_raw_{test}"] for test in ("quality", "drift")] == ["warn", "warn"]
    line = f"[amount.minimum; warning; tolerated until {TODAY + timedelta(days=1)}: It's {{{{ due }}}}]"
    told = {each.split()[0] for each in shop.bad.output.splitlines() if each.endswith(line)}
    assert told == {"lake.raw", *(f"{name}_within" for name in MODES)}


def test_history_has_the_reason(shop):
    recorded = rows_of(
        shop, "odcs_results where tolerated is not null and clause = 'amount.minimum'", "node_name, status, tolerated"
    )
    names = ["blocking_within", "holding_within", "lake.raw", "tested_within"]
    assert recorded == [(name, "warn", "It's {{ due }}") for name in names]


@pytest.mark.parametrize(("limit", "why"), [("beyond", "covers at most 1 row"), ("expired", "expired on")])
def test_beyond_them_it_fails_and_says_why(shop, limit, why):
    assert shop.bad.statuses[f"tested_{limit}_v1_quality"] == "fail"
    assert f"its tolerance {why}" in shop.bad.result(f"blocking_{limit}.v1")["message"]
    assert rows_of(shop, f"blocking_{limit}") == rows_of(shop, f"holding_{limit}") == GOOD
    assert rows_of(shop, f"holding_{limit}__quarantine") == NEGATIVE[2:]


def test_a_faulty_one_that_no_generator_saw_excuses_nothing(shop):
    assert [shop.bad.statuses[f"{name}_v1_quality"] for name in ("misspelt", "astray")] == ["fail", "fail"]
    assert "its tolerance has the unknown key `max_row`" in shop.bad.output
    assert "a tolerance names `amount.minimun`, which is no clause here" in shop.bad.output


def test_a_constraint_gives_way_and_says_so(shop):
    for name in CONSTRAINED:
        assert rows_of(shop, name) == BROKEN
        assert shop.bad.statuses[f"{name}_v1_quality"] == "warn"
        assert f"\n{name}: amount.required is tolerated, so the " in shop.bad.output
    assert "so the not_null constraint of amount is dropped from the table" in shop.bad.output
    assert shop.bad.statuses["half.v1"] == "error"  # its key has no tolerance, and keeps its constraints


def test_odcs_accept_holds_for_one_run(shop):
    accept = "odcs_accept: {model: blocking_expired, clause: amount.minimum, reason: Refunds}"
    run = shop.dbt("build", "-s", "blocking_expired", "blocking_beyond", "--vars", accept, expect=1)
    assert "tolerated for this run: Refunds]" in run.output
    assert (rows_of(shop, "blocking_expired"), rows_of(shop, "blocking_beyond")) == (NEGATIVE, GOOD)
    assert rows_of(shop, "odcs_results where tolerated = 'Refunds'", "node_name") == [("blocking_expired",)]
    shop.dbt("test", "-s", "blocking_expired", expect=1)


def test_a_wrong_odcs_accept_is_an_error(new_project):
    project = new_project("duckdb")
    add_model(project, "orders", columns=(ID, AMOUNT, {**DAY, "quality": [OWN_TEST]}))
    project.generate()
    for given, words in {
        "model: orders, clause: amount.minimun, reason: r": "Did you mean `amount.minimum`?",
        "model: order, clause: amount.minimum, reason: r": "Did you mean `orders`?",
        "model: orders, clause: amount.minimum": "odcs_accept takes",
        "model: orders, clause: own, reason: r": "--exclude not_null_orders_v1_day",
        "model: orders, clause: day.column, reason: r": "dbt's model contract refuses",
    }.items():
        assert words in project.dbt("run", "--vars", f"odcs_accept: {{{given}}}", expect=1).output


def test_where_duckdb_cannot_drop_a_key_the_step_that_it_names_works(new_project):
    project = new_project("duckdb", settings={"key_constraints": True})
    add_model(project, "grown", **CONSTRAINED["grown"])
    load(project, GOOD)
    project.generate()
    project.dbt("run")
    project.configure(key_constraints=True, tolerances=[tolerance("grown", "primaryKey")])
    load(project, [*GOOD, (2, 21, 2)])
    assert (
        "run `dbt build --select grown.v1 --full-refresh` while the tolerance holds"
        in project.dbt("run", expect=1).output
    )
    project.dbt("build", "--select", "grown.v1", "--full-refresh")
    assert "may still refuse" not in project.dbt("run").output
    assert rows_of(project, "grown") == [*GOOD, (2, 21, 2), (2, 21, 2)]
