"""Clause cases through the package's macros, on a real connection, in one `dbt run-operation`.

dbt spends far longer on a node than the warehouse does on its few rows. So the generated YAML is read here, and
audit_cases.sql gets each test's arguments. That dbt hands them over alike is for real builds to show.
"""

import json
import re
import shutil
from itertools import cycle
from pathlib import Path

import yaml
from jinja2 import Template

from harness.cases import Example, outcomes_of, wrong_among

_MOST_ERRORS = 20
_CALL = re.compile(r"ref\('(\w+)'[^)]*\)")


def wrong_audits(project, examples, forms=("view",), selects=Example.selects):
    """As `cases.wrong_outcomes`, in an empty project. Each example is made as the next of `forms`."""
    examples, adapter = [each for each in examples if not each.has_dbt_test], project.warehouse.profile["type"]
    models = _generated_models(project, examples)
    waiting = [
        _task(example, models[example.name], selects(example, adapter), form, adapter)
        for example, form in zip(examples, cycle(forms))
    ]
    project.write("macros/audit_cases.sql", Path(__file__).with_name("audit_cases.sql").read_text(encoding="utf-8"))
    found, errors = {}, 0
    while waiting:
        arguments = json.dumps({"examples": json.dumps(waiting, default=str)})
        run = project.dbt("run-operation", "audit_cases", "--args", arguments, expect=None)
        audited, error = (
            re.findall(r"(?m)^audited: (.*)$", run.output),
            run.output.rpartition("Encountered an error")[2],
        )
        for records in map(json.loads, audited):
            found[waiting.pop(0)["name"]] = outcomes_of(records)
        if run.code:  # an error ends the operation, so the next one starts after that example
            errors += 1
            assert run.results and waiting and errors <= _MOST_ERRORS, error[-3000:]
            found[waiting.pop(0)["name"]] = {("error", error[:1000])}
        assert run.code or not waiting, run.output[-3000:]
    return wrong_among(found, examples)


def _generated_models(project, examples):
    """By name. The files are then removed, so that dbt has nothing to parse."""
    for example in examples:
        document = example.contract()
        for table in document["schema"]:
            table["physicalType"] = "view"
            project.write(f"models/{table['name']}.sql", "select 1")
        project.write(f"contracts/{example.name}.json", json.dumps(document))
    assert project.generate().stdout.endswith(" 0 not enforced\n")
    files = [yaml.load(file.read_bytes(), yaml.CSafeLoader) for file in project.root.glob("models/*.generated.yml")]
    shutil.rmtree(project.root / "models")
    return {model["name"]: model for file in files for model in file.get("models", [])}


def _task(example, model, selects, form, adapter):
    tests = [
        (name.removeprefix("dbt_odcs."), body["arguments"])
        for test in model["data_tests"]
        for name, body in test.items()
    ]
    columns = {column["name"]: column for column in _rendered(model["columns"], adapter)}
    # Tables whose columns are cast to the same types are described once.
    case = example.case
    shapes = [case["properties"] if example.is_cast else example.name, case.get("parent", {}).get("properties")]
    return {
        "name": example.name,
        "node": {"name": example.name, "resource_type": "model", "config": model["config"], "columns": columns},
        "tests": _rendered(tests, adapter),
        "calls": {call[0]: call[1] for call in _CALL.finditer(json.dumps(tests, default=str))},
        "tables": [
            {"name": name, "form": form, "select": select, "shape": repr(shape)}
            for (name, select), shape in zip(selects.items(), shapes, strict=False)
        ],
    }


def _rendered(value, adapter):
    if isinstance(value, dict):
        return {key: _rendered(item, adapter) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rendered(item, adapter) for item in value]
    return Template(value).render(target={"type": adapter}) if isinstance(value, str) and "{" in value else value
