import difflib
import json
import random

import yaml
from yamllint import linter
from yamllint.config import YamlLintConfig

from dbt_odcs.dbt.syntax.yaml_files import yaml_file
from dbt_odcs.odcs.yaml_text import OneLine
from generating import ID

LINT = YamlLintConfig("{extends: default, rules: {line-length: disable}}")
PIECES = [*" \n\t\r:#-?,[]{}'\"|>&*!%@\\\x85\u2028\ufeff\x00é😀a1", "yes", "on", "null", "1e3", "---", "...", "<<"]
ORDERS = {
    "apiVersion": "v3.1.0",
    "kind": "DataContract",
    "id": "orders",
    "version": "1.0.0",
    "status": "active",
    "schema": [{"name": "orders", "description": "One.\n\nTwo.", "properties": [{**ID, "required": True}]}],
}


def test_any_text_is_read_back_and_passes_yamllint():
    chance = random.Random(1)
    texts = ["a\n\n\n\nb", "a\n\n", "a\n  b\n# c\n", "a\n", "a \nb", "a\n\tb", ""]
    texts += ["".join(chance.choices(PIECES, k=chance.randint(1, 6))) for _ in range(200)]
    content = {"models": [{"a": text, f"{text}k": [text, [text], {}], "b": OneLine(c=[text])} for text in texts]}
    written = yaml_file(["orders.yaml"], content)
    assert yaml.load(written, yaml.CSafeLoader) == {"version": 2, **content}
    assert list(linter.run(written, LINT)) == []


def test_check_compares_meaning_and_a_release_changes_one_line(folder):
    folder.write("contracts/orders.yaml", ORDERS)
    folder.rules()
    file = folder.root / "models/orders.generated.yml"
    ours = file.read_text()
    assert list(linter.run(ours, LINT)) == []
    header = ours.partition("---")[0]
    reformatted = header + yaml.safe_dump(yaml.safe_load(ours), sort_keys=False, indent=4, width=30)
    file.write_text(reformatted)
    assert (folder.rules("--check"), folder.rules(), file.read_text()) == ([], [], reformatted)
    for edited in (ours.replace("enforced: true", "enforced: 1"), ours.replace("orders.yaml", "old.yaml"), ours + "["):
        file.write_text(edited)
        assert folder.rules("--check", expect=1) == ["stale-output"]

    folder.write("contracts/orders.yaml", {**ORDERS, "version": "1.0.1"})
    folder.rules()
    changed = [line for line in difflib.ndiff(ours.splitlines(), file.read_text().splitlines()) if line[0] == "+"]
    assert [line[1:].strip() for line in changed] == ["version: '1.0.1'"]


def test_a_new_major_leaves_the_lines_of_the_old_one_as_they_are(folder):
    folder.write("contracts/orders.yaml", ORDERS)
    folder.rules()
    file = folder.root / "models/orders.generated.yml"
    before = file.read_text()
    assert folder.run("bump", "orders")[0] == 0
    after = file.read_text()
    described = before[before.index("    columns:") : before.index("    versions:")]
    assert described.count("\n") > 10 and described in after
    assert list(linter.run(after, LINT)) == []

    models = yaml.safe_load(after)["models"]
    assert [len(each["columns"]) for each in models[0]["versions"]] == [1, 1]
    file.write_text(after.partition("---")[0] + json.dumps({"version": 2, "models": models}))
    assert folder.rules("--check") == []
