"""Commands that edit contracts keep the listed exports current."""

from versioned_project import Project, contract

EXPORTS = "exports: [{format: backstage, out: catalog}, {format: ddl, out: ddl}]"


def test_bump_and_promote_export_what_they_are_about_to_write(tmp_path):
    files = {"contracts/orders.yaml": contract(), "models/orders.sql": "{{ config(alias='fct') }} select 1 as id"}
    project = Project(tmp_path, files, settings=EXPORTS)
    for command in ("bump", "promote"):
        project.run(command, "orders")
        project.run("generate", "--check")
    assert "fct_v2" in project.read("ddl/orders_v2.sql")
    assert "status: deprecated" in project.read("catalog/orders-v1/docs/contract.txt")
