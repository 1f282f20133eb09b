import ast
import re
from collections import Counter
from pathlib import Path

import dbt_odcs
from dbt_odcs.changes import rulebook
from dbt_odcs.diagnostic_ids import BY_TOPIC
from dbt_odcs.odcs.lint import findings
from rule_reference import PAGE, reference

DECLARED = [id_ for ids in BY_TOPIC.values() for id_ in ids]
ID_ARGUMENT = {"error": 1, "warn": 1, "note": 1, "because": 1, "Diagnostic": 2}
PUT_TOGETHER = {"avro-": ["avro-backward", "avro-forward"], "unknown-": ["unknown-option", "unknown-setting"]}


def after_first(call):
    return ", ".join(map(ast.unparse, call.args[1:3]))


def reported_ids():
    """Those that the source gives a diagnostic, as text or through a constant."""
    files = Path(dbt_odcs.__file__).parent.rglob("*.py")
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_bytes()))]
    assigned = [node for node in nodes if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)]
    constants = {node.targets[0].id: node.value for node in assigned if node.targets[0].id.isupper()}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        position = ID_ARGUMENT.get(getattr(call.func, "attr", None) or getattr(call.func, "id", None))
        if len(call.args) > 2 and re.match(r"'[a-z]+(-[a-z]+)+', (message|f?['\"][A-Z`])", after_first(call)):
            position = 1  # a reporter under another name
        for argument in call.args[position : position + 1] if position else ():
            argument = constants.get(getattr(argument, "id", None), argument)
            for id_ in (argument.body, argument.orelse) if isinstance(argument, ast.IfExp) else (argument,):
                if isinstance(id_, ast.JoinedStr):
                    yield from PUT_TOGETHER[id_.values[0].value]
                elif isinstance(id_, ast.Constant):
                    yield id_.value


def test_the_rule_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run `python generator/tests/rule_reference.py`."


def test_the_ids_that_are_declared_are_those_that_are_reported():
    reported = {*reported_ids()} - {*findings.RULES, *rulebook.RULES}
    assert reported == {*DECLARED}, "Add or remove the id's line in dbt_odcs/diagnostic_ids.py."


def test_no_id_is_declared_twice():
    assert [id_ for id_, times in Counter([*DECLARED, *findings.RULES, *rulebook.RULES]).items() if times > 1] == []
