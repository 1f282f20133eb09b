"""A small run copies little of a long history, and the report still has all of it, or says that it has not."""

import json

from dbt_odcs.project.files.run_results import HISTORY_FILE, WHOLE_HISTORY_FILE
from harness.history import add_past_runs
from harness.project import contract


def report(project):
    """Each contract's status and number of results of `id.column`, and the warnings."""
    output = json.loads(project.odcs("report", "--out", "site", "--format", "json").stdout)
    found = {}
    for each in output["contracts"]:
        row = project.read(f"site/{each['page']}").partition('data-clause="id.column"')[2].partition("</tr>")[0]
        found[each["id"]] = (each["status"], row.count("<i "))
    return found, [diagnostic["hint"] for diagnostic in output["diagnostics"]]


def test_small_runs_after_a_whole_one(new_project, adapter):
    project = new_project(adapter, settings={"history": True})
    for name in ("rare", "hourly", "broken"):
        unique = {"name": "id", "physicalType": "integer", "unique": True}
        project.write(f"contracts/{name}.yaml", contract(name, [unique]))
        project.write(f"models/{name}.sql", "select 1 as id")
    project.generate()
    project.dbt("build", "--select", "rare", "hourly", "broken")
    project.warehouse.sql("update main.odcs_results set checked_at = checked_at - interval '30 days'")
    add_past_runs(project, 3_000, "node_name = 'hourly'", "-1 minute")  # so they come after the run of `rare`

    project.write("models/broken.sql", "select 1 as id union all select 1")
    project.dbt("build", "--select", "broken", expect=1)
    found, (hint,) = report(project)
    assert found == {"rare": ("unknown", 0), "hourly": ("pass", 20), "broken": ("fail", 2)}
    assert "dbt run --select odcs_results" in hint
    assert not (project.root / "target" / WHOLE_HISTORY_FILE).exists()

    project.dbt("run", "--select", "odcs_results")
    project.write("models/broken.sql", "select 1 as id")
    project.dbt("build", "--select", "broken")
    project.dbt("build", "--select", "hourly")
    assert "rare" not in project.read(f"target/{HISTORY_FILE}")
    assert report(project) == ({"rare": ("pass", 1), "hourly": ("pass", 20), "broken": ("pass", 3)}, [])

    whole = json.loads(project.read(f"target/{WHOLE_HISTORY_FILE}"))
    for stale in ({"target": "prod"}, {"until": "2020-01-01 00:00:00"}):
        project.write(f"target/{WHOLE_HISTORY_FILE}", json.dumps(whole | stale))
        assert report(project)[1] == [hint]
    if adapter == "postgres":
        assert project.warehouse.sql("select count(*) from pg_indexes where tablename = 'odcs_results'") == [(2,)]
