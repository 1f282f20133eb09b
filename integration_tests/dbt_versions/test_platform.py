"""dbt-core with the dbt platform's version string. The platform itself does not run here."""

from harness.loads import add_model, load


def test_a_date_for_a_version_means_dbt_core(new_project):
    project = new_project("dbt-platform", settings={"history": True})
    add_model(project, "orders")
    project.write(
        "macros/engine.sql", "{% macro engine() %}{{ print([dbt_version, dbt_odcs._is_v2()]) }}{% endmacro %}"
    )
    project.generate()
    load(project, [(1, -1, 1)])

    assert "['2027.1.5+0f3a9c1', False]" in project.dbt("run-operation", "engine").output
    project.dbt("build", "--vars", "{dbt_odcs: {severity: error}}", expect=1)  # which leaves `history` on

    assert project.warehouse.sql("select clause from odcs_results where status = 'fail'") == [("amount.minimum",)]
