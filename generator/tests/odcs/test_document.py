"""Files as people save them, and the limits."""

import json

import pytest
import yaml

from dbt_odcs.migrate.promises import promises
from dbt_odcs.odcs.document import MAX_BYTES
from reading import HEAD, SAMPLES, checks, column, found, loaded, read, with_properties

CLEAN = (SAMPLES / "current.yaml").read_text()
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "trailing spaces": CLEAN.replace("\n", "  \n").encode(),
    "markers": f"%YAML 1.1\n---\n{CLEAN}...\n".encode(),
    "empty documents": f"---\n---\n{CLEAN}---\n".encode(),
    "json": json.dumps(yaml.safe_load(CLEAN)).encode(),
    "json with tabs": json.dumps(yaml.safe_load(CLEAN), indent="\t").encode("utf-8-sig"),
    "sorted keys": yaml.safe_dump(yaml.safe_load(CLEAN)).encode(),
    "all quoted": yaml.safe_dump(yaml.load(CLEAN, yaml.BaseLoader), default_style='"').encode(),
    "letter case": CLEAN.replace("active", "Active")
    .replace(": string", ": STRING")
    .replace("varchar", "VarChar")
    .replace("invalidValues", "InvalidValues")
    .replace("Europe/Berlin", "europe/berlin")
    .replace(": true", ": Yes")
    .encode(),
    "spaces inside quotes": CLEAN.replace("name: state", 'name: " state "').replace(": number", ': "number "').encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(name):
    assert found(SAVED[name]) == []
    assert sorted(promises(read(SAVED[name]))) == sorted(promises(read(CLEAN)))


def test_other_scripts_and_json_escapes():
    document = yaml.safe_load(with_properties("{name: 注文番号, description: 'Größe 📦 \\ud83d'}"))
    for text in (json.dumps(document), json.dumps(document, ensure_ascii=False)):
        (only,) = read(text.encode()).tables[0].columns
        assert (only.name, only.description) == ("注文番号", "Größe 📦 \\ud83d")


def test_unquoted_scalars_are_read_as_typed():
    assert checks(column("enum: [2024-01-01, 09:00, no, 007, 1.10]"))["enum"] == (
        "2024-01-01",
        "09:00",
        "no",
        "007",
        "1.10",
    )
    assert read(with_properties("{name: v}").replace("1.0.0", "1.10")).version.minor == 10


def test_anchors_and_merge_keys():
    text = with_properties("&first {name: a, required: true, unique: true}", "{<<: *first, name: b, unique: false}")
    assert [checks(each) for each in read(text).tables[0].columns] == [
        {"required": True, "unique": True},
        {"required": True},
    ]


def test_several_documents_in_one_file():
    one = with_properties("{name: v}")
    contracts, diagnostics = loaded(f"{one}---\nretries: 3\n---\n{one.replace('orders', 'items')}")
    assert [contract.id for contract in contracts] == ["orders", "items"]
    assert [(each.rule, each.at.line) for each in diagnostics] == [("not-a-contract", 12)]


def test_a_repeated_key_is_an_error_only_where_its_values_differ():
    assert found(with_properties("{name: v, required: true, required: true}")) == []
    assert found(with_properties("{name: v, required: true, required: false}")) == [("error", "repeated-key", 8)]


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        (b"id: [a}\n", "yaml-syntax"),
        (b"id: *nowhere\n", "yaml-syntax"),
        (b"id: &a [*a]\n", "yaml-syntax"),
        (b"id: {{ name }}\n", "yaml-syntax"),
        (b"<<: 1\n", "yaml-syntax"),
        (b"id: caf\xe9\n", "file-encoding"),
        (b"id: \x00\n", "file-encoding"),
    ],
)
def test_unreadable_text_is_an_error(content, rule):
    assert found(content) == [("error", rule, 1)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a:\n\tb: 1\n", "tabs"),
        ("a: 1\nb:\u00a02\nc: 3\n", "no-break"),
        ("```yaml\n", "fence"),
        ('{\n// a\n"b": 1}', "`//`"),
    ],
)
def test_a_cause_that_is_hard_to_see_is_named(text, words):
    assert words in loaded(text)[1][0].hint


def _laughs(first, levels):
    return f"a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(levels))


PAST_THE_LIMITS = {
    "size": lambda: "#" * MAX_BYTES,
    "brackets": lambda: "a: " + "[" * 100_000,
    "dashes": lambda: "a:\n" + "- " * 100_000,
    "depth by aliases": lambda: "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(70)),
    "aliased values": lambda: _laughs("x", 12),
    "aliased text": lambda: _laughs("x" * 1_000_000, 3),
    "merges": lambda: "m0: &m0 {a: 1}\n" + "".join(f"m{n + 1}: &m{n + 1} {{<<: [*m{n}, *m{n}]}}\n" for n in range(30)),
}


@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_input_past_a_limit_is_refused(name):
    contracts, diagnostics = loaded((HEAD + PAST_THE_LIMITS[name]()).encode())
    assert (contracts, [each.rule for each in diagnostics]) == ([], ["input-limit"])


@pytest.mark.parametrize(
    "text", [b"[" + b"a," * 2_000_001, b"\n- a: b" * 700_000, b"{" + b'"a":1,' * 1_000_001], ids=len
)
def test_too_many_values_are_refused_long_before_the_last(text):
    [problem] = loaded(b"a: " + text)[1]
    assert problem.rule == "input-limit" and max(problem.at.line, problem.at.column) < 100_000


def test_punctuation_in_a_text_is_no_value():
    assert read(HEAD + "description: {purpose: '" + "a," * 2_100_000 + "'}\nschema: [{name: t}]").tables


def test_the_deepest_nesting_allowed_is_read():
    nested = "{name: v, properties: [" * 29 + "{name: v, required: true}" + "]}" * 29
    assert len(list(read(with_properties(nested)).tables[0].walk())[-1].path) == 30
