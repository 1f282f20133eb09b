import re

import pytest

from harness.systems import on


@pytest.mark.parametrize("system", on("duckdb", "dbt-v2"))
def test_dbt_docs_shows_only_the_public_macros(new_project, system):
    project = new_project(system)
    project.write("models/one.sql", "select 1 as one")
    project.dbt("run")
    macros = [each for each in project.manifest["macros"].values() if each["package_name"] == "dbt_odcs"]
    shown = {each["name"] for each in macros if (each.get("docs") or {}).get("show", True)}
    assert {"show_rows", "test_quality"} <= shown
    assert [name for name in shown if re.match("_|[a-z]+___", name)] == []
