"""Keys that are unique only within a `filter`, and keys and columns whose type changes while a row is held."""

import pytest

from harness.loads import AMOUNT, DAY, ID, add_model, incremental, load, rows_of
from harness.project import options

TABLE = {"materialized": "table"}
FIXED = (ID, {**AMOUNT, "customProperties": options(immutable=True)}, DAY)
# A row with day 1 is current. The loads are the first and the second.
SINGLE = [(1, 10, 1), (2, 20, 1)], [(1, 10, 1), (2, -1, 1)]
VERSIONS = [(1, 5, 0), (1, 6, 1)]
LOADS = {
    "single": SINGLE,
    "bad_version": (VERSIONS, [(1, 5, 0), (1, 6, 0), (1, -7, 1)]),
    "same": (VERSIONS, VERSIONS),
    "same_reversed": (VERSIONS[::-1], VERSIONS[::-1]),
    "changed": (VERSIONS, [(1, 5, 0), (1, 5, 1)]),
    "deleted": (VERSIONS, [(2, 1, 1)]),
}


@pytest.fixture(scope="module")
def shop(new_project, adapter):
    project = new_project(adapter, settings={"on_violation": "quarantine", "max_quarantined_percent": 100})
    by_key, block = incremental("delete+insert", "id"), {"on_violation": "block"}
    for name, source, given in [
        ("rebuilt", "single", {"config": TABLE, "deletes": "forbid"}),
        ("replaced", "single", {"config": by_key}),
        ("appended", "single", {"config": incremental("append"), "since": "amount < 0"}),
        ("rebuilt_versions", "bad_version", {"config": TABLE}),
        ("replaced_versions", "bad_version", {"config": by_key}),
        *((name, name, {"config": TABLE, "columns": FIXED, **block}) for name in ("same", "same_reversed", "changed")),
        ("deleted", "deleted", {"config": TABLE, "deletes": "forbid", **block}),
    ]:
        add_model(project, name, source=f"raw_{source}", filter="day = 1", **given)
    project.warnings = project.generate().stderr
    for step in (0, 1):
        for name, loads in LOADS.items():
            load(project, loads[step], f"raw_{name}")
        project.second = project.dbt("run", expect=step)
    return project


def test_a_held_row_keeps_its_published_copy(shop):
    for name in ("rebuilt", "replaced"):
        assert (rows_of(shop, name), rows_of(shop, f"{name}__quarantine")) == (SINGLE[0], [(2, -1, 1)])
        assert f"`{name}`" not in shop.warnings


def test_a_key_that_does_not_identify_the_bad_row_blocks_the_build(shop):
    for name in ("rebuilt_versions", "replaced_versions"):
        assert "shares its key with a row outside the `filter`" in shop.second.result(f"{name}.v1")["message"]
        assert rows_of(shop, name) == VERSIONS
    assert "must also be its `unique_key`" in shop.second.result("appended.v1")["message"]
    assert "`appended` is incremental and has no key" in shop.warnings


def test_a_promise_about_change_compares_with_the_row_inside_the_filter(shop):
    assert [shop.second.statuses[f"{name}.v1"] for name in ("same", "same_reversed")] == ["success"] * 2
    assert "amount changed in 1 row" in shop.second.result("changed.v1")["message"]
    assert "1 published row is missing" in shop.second.result("deleted.v1")["message"]


def test_a_copy_that_a_new_type_would_lose_blocks_the_build(project, adapter):
    def write(name, key, day, rows):
        add_model(project, name, columns=({**ID, "physicalType": key}, AMOUNT, {**DAY, "physicalType": day}))
        select = f"select cast(id as {key}) as id, amount, cast(day as {day}) as day"
        project.write(
            f"models/{name}.sql", f"{{{{ config({TABLE}) }}}} {select} from (values {rows}) t(id, amount, day)"
        )

    project.configure(on_violation="quarantine", max_quarantined_percent=100)
    for name, day in (("new_key", "'2'"), ("misfit", "'n/a'"), ("fitting", "'2'")):
        write(name, "integer", "text", f"(1, 1, '1'), (2, 2, {day})")
    project.generate()
    project.dbt("run")
    for name, key, day in (
        ("new_key", "text", "text"),
        *((each, "bigint", "integer") for each in ("misfit", "fitting")),
    ):
        write(name, key, day, "(1, 1, 1), (2, -2, 3)")
    project.generate()
    run = project.dbt("run", expect=1)
    assert "the key id is new or has another type" in run.result("new_key.v1")["message"]
    said = (
        "Could not convert" if adapter == "dbt-v2" else "does not fit the new type of id or day"
    )  # v2 cannot catch it
    assert said in run.result("misfit.v1")["message"]
    assert [rows_of(project, name, "amount") for name in ("new_key", "misfit", "fitting")] == [[(1,), (2,)]] * 3
    assert rows_of(project, "fitting__quarantine") == [(2, -2, 3)]
