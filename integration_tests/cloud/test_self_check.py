"""The operation with which users try the package on their own warehouse."""

import re

import pytest

from dbt_odcs.clauses.kinds import KINDS
from harness.loads import add_model, tables_of
from harness.systems import CLOUDS, DELTA, on

# These have no SQL of their own.
NOT_SAMPLED = {"column", "rowCountChange", "frequency", "timeOfAvailability", "custom", "endDate", "other"}


@pytest.mark.parametrize("system", on("duckdb", "postgres", DELTA, "spark", "dbt-v2", *CLOUDS))
def test_every_check_agrees_and_nothing_is_left(new_project, system):
    project = new_project(system)
    add_model(project, "orders", on_violation="block")
    project.generate()
    output = project.dbt("run-operation", "dbt_odcs.self_check").output
    agreed, skipped = (re.findall(rf"(?m)^{word} +(\S+)", output) for word in ("agrees", "skipped"))
    assert all(name.startswith(("list", "doc")) for name in skipped) and bool(skipped) == (system == "redshift")
    assert [kind for kind in KINDS.keys() - NOT_SAMPLED if f".{kind} " not in f" .{' .'.join(agreed + skipped)} "] == []
    assert "agrees   gate: block\n" in output and "agrees   gate: quarantine\n" in output
    assert "do not go through the gate" not in output
    assert tables_of(project) == set()


def test_a_wrong_verdict_and_an_error_are_named_and_the_schema_goes(project):
    templates = "dict(dbt_odcs.TYPE___templates(), length='0 * length({0}) + 3', remainder='no_such({0}, {1})')"
    macro = f"{{% macro TYPE___templates() %}}{{{{ return({templates}) }}}}{{% endmacro %}}"
    project.write("macros/broken.sql", macro.replace("TYPE", project.warehouse.name))
    output = project.dbt("run-operation", "dbt_odcs.self_check", "--args", "{schema: scratch}", expect=1).output
    assert "DIFFERS  word.maxLength: good rows gave pass, bad rows pass" in output
    assert "DIFFERS  amount.multipleOf: good rows gave error, bad rows error" in output
    assert "agrees   amount.minimum" in output
    assert "agrees   gate: block" in output and "do not go through the gate" in output
    assert not project.warehouse.sql("select 1 from information_schema.schemata where schema_name = 'scratch'")


def test_a_gate_whose_statements_miss_the_stage_is_named(new_project):
    project = new_project("duckdb")
    add_model(project, "orders", on_violation="block")
    project.generate()
    file = "macros/dbt_odcs.generated.sql"
    unswapped = "{%- set text = caller() if name == 'self_check' else text -%}{%- do"
    project.write(file, project.read(file).replace("{%- do", unswapped))
    output = project.dbt("run-operation", "dbt_odcs.self_check", expect=1).output
    assert "DIFFERS  gate: quarantine" in output
