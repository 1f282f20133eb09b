"""The clause cases give the same verdicts on Trino and Spark as on DuckDB."""

import contextlib
import re
from pathlib import Path

import pytest

from dbt_odcs.dialects import DIALECTS
from dbt_odcs.dialects.patterns import UnsupportedPattern, translate
from harness.audits import wrong_audits
from harness.cases import as_model, load_examples, wrong_outcomes
from pattern_cases import TEXTS, disagreements
from pattern_cases import verdicts as node_verdicts

pytestmark = pytest.mark.extended

MORE_CASES = Path(__file__).with_name("cases.yaml")
BUILT = {"shape_fail1", "escapes_fail0", "query_of_two_tables_pass0"}
FROM_HEX = {"trino": "from_utf8(from_hex({}))", "spark": "cast(unhex({}) as string)"}


def test_the_further_cases_hold_on_duckdb(new_project):
    assert wrong_audits(new_project("duckdb"), load_examples("duckdb", MORE_CASES)) == {}


def test_every_case_gets_its_verdict(new_project, engine):
    assert wrong_audits(new_project(engine), [*load_examples(engine), *load_examples(engine, MORE_CASES)]) == {}


def test_a_build_gives_the_same_verdicts(new_project, engine):
    """As views: test_tables.py has tables and sources. Each node costs a JVM half a second."""
    examples = [*load_examples(engine), *load_examples(engine, MORE_CASES)]
    project, examples = new_project(engine), [each for each in examples if each.has_dbt_test or each.name in BUILT]
    assert {each.name for each in examples} > BUILT
    for example in examples:
        document = example.contract()
        for table in document["schema"]:
            table["physicalType"] = "view"
        project.write(f"contracts/{example.name}.yaml", document)
        for name, select in example.selects(engine).items():
            project.write(f"models/{name}.sql", as_model(select))
    project.generate()
    assert (
        wrong_outcomes(project, project.dbt("build", "--exclude", "test_name:contract_drift", expect=1), examples) == {}
    )


def test_patterns_agree_with_node(new_project, engine):
    flavour, patterns = DIALECTS[engine].regex, set()
    for pattern in node_verdicts():
        with contextlib.suppress(UnsupportedPattern):
            patterns.add(translate(pattern, flavour))
    patterns = sorted(patterns)

    def numbered(texts):
        rows = ", ".join(f"({index}, '{text.encode().hex()}')" for index, text in enumerate(texts))
        return f"(select n, {FROM_HEX[engine].format('hex')} as text from (values {rows}) as given(n, hex))"

    macro = f"""
      {{% macro match_all() %}}
        {{% set sql %}}
          select p.n as pattern, t.n as subject from {numbered(patterns)} as p cross join {numbered(TEXTS)} as t
          where {{{{ dbt_odcs._warehouse().matches.format('t.text', 'p.text') }}}}
        {{% endset %}}
        {{% for row in run_query(sql) %}}{{% do print('match ' ~ row[0] ~ ' ' ~ row[1]) %}}{{% endfor %}}
      {{% endmacro %}}"""
    project = new_project(engine)
    project.write("macros/match_all.sql", macro)
    pairs = re.findall(r"^match (\d+) (\d+)$", project.dbt("run-operation", "match_all").output, re.MULTILINE)
    matched = {(patterns[int(pattern)], TEXTS[int(text)]) for pattern, text in pairs}
    assert disagreements(flavour, lambda pattern: [(pattern, text) in matched for text in TEXTS]) == {}
