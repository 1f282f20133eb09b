"""`migrate` is judged by readers that are not ours: PyYAML's own loader and the jsonschema package."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from click.testing import CliRunner

from dbt_odcs.cli import cli
from dbt_odcs.diagnostics import Diagnostics, Severity
from dbt_odcs.migrate import migrate
from dbt_odcs.migrate.promises import promises
from dbt_odcs.migrate.standard import standard
from reading import HEAD, SAMPLES, found, loaded, read, with_properties

PUBLIC_CONTRACTS = Path(__file__).resolve().parents[4] / "shared" / "contracts"
OLDER = ["specification.yaml", "tutorial.yaml", "version_2.yaml"]
VALIDATOR = jsonschema.Draft201909Validator(standard())


def migrated(content):
    """The result, which has been checked to be valid, equivalent and final."""
    content = content.encode() if isinstance(content, str) else content
    diagnostics = Diagnostics()
    result = migrate(content, "c.yaml", diagnostics)
    assert not diagnostics.has(Severity.ERROR), diagnostics
    for document in yaml.safe_load_all(result):
        if "kind" in document:
            VALIDATOR.validate(document)
            assert document["apiVersion"] == "v3.2.0"
    (before, _), (after, remaining) = loaded(content), loaded(result)
    assert [sorted(promises(each)) for each in after] == [sorted(promises(each)) for each in before]
    assert not {"older-format", "unknown-key"} & {each.rule for each in remaining}
    assert migrate(result, "c.yaml", Diagnostics()) == result
    return result


def refusals(text):
    diagnostics = Diagnostics()
    assert migrate(text.encode(), "c.yaml", diagnostics) == text.encode()
    return [(each.rule, each.at.line) for each in diagnostics if each.severity == "error"]


def scalars(node):
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else None
    return {node} if children is None else set().union(*map(scalars, children))


def lost_values(content, result):
    before, after = (scalars(yaml.load(text, yaml.CBaseLoader)) for text in (content, result))
    return before - after


@pytest.mark.parametrize(
    ("name", "restated"),
    [
        ("specification.yaml", {"1.1.0", "decimal", "8", "3"}),
        ("version_2.yaml", {"v2.2.2", "current", "false"}),
        (
            "tutorial.yaml",
            {
                "v3.1.0",
                "STRING",
                "false",
                "predefined",
                "no_nulls",
                "accepted_values",
                "unique",
                "row_count",
                "reason",
                "refunds.reason",
            },
        ),
    ],
)
def test_nothing_is_lost_but_what_is_said_in_other_words(name, restated):
    content = (SAMPLES / name).read_bytes()
    result = migrated(content)
    assert lost_values(content, result) <= restated
    assert [comment for comment in re.findall(rb"(?:^| )(# .*)", content, re.MULTILINE) if comment not in result] == []


@pytest.mark.extended
@pytest.mark.skipif(not PUBLIC_CONTRACTS.is_dir(), reason="the public contracts are absent")
def test_every_public_contract_migrates():
    for file in PUBLIC_CONTRACTS.glob("*/*.y*ml"):
        result = migrated(file.read_bytes())
        comments = re.findall(rb"(?:^| )(# .*\S)", file.read_bytes(), re.MULTILINE)
        assert [comment for comment in comments if comment not in result] == [], file


def test_comments_follow_their_keys():
    result = migrated((SAMPLES / "specification.yaml").read_bytes()).decode()
    assert result.startswith("# Parcels, as") and result.endswith("# The end.\n")
    assert "\nversion: 2.1.0 # bumped for the weight\n" in result
    assert "      # The number on the label.\n      - name: parcel_id\n" in result


def test_a_valid_contract_is_left_alone_but_for_its_label():
    current = (SAMPLES / "current.yaml").read_bytes()
    assert migrated(current) == current
    assert migrated(current.replace(b"v3.2.0", b"v3.1.0")) == current


def test_anchors_stay_where_nothing_around_them_changes():
    text = with_properties("&a {name: a, logicalType: string}", "{<<: *a, name: b}")
    assert migrated(text).decode() == text.replace("v3.1.0", "v3.2.0").rstrip() + "\n"
    assert b"*a" not in migrated(
        text.replace("string}", "string, isUnique: true}").replace("name: b", "name: b, tags: x")
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_encoding_and_line_ends_stay(encoding):
    text = (SAMPLES / "tutorial.yaml").read_text().replace("Refunds", "Rückzahlung 📦")
    assert migrated(text.replace("\n", "\r\n").encode(encoding)) == migrated(text).decode().replace(
        "\n", "\r\n"
    ).encode(encoding)


def test_json_stays_json():
    document = yaml.safe_load((SAMPLES / "specification.yaml").read_text())
    assert json.loads(migrated(json.dumps(document))) == yaml.safe_load(
        migrated(yaml.safe_dump(document, sort_keys=False))
    )


def test_each_document_of_a_file_is_migrated_and_other_yaml_is_kept():
    tutorial, other = (SAMPLES / "tutorial.yaml").read_text(), "---\nretries:   3 # other\n--- # next\n"
    alone = migrated(tutorial).decode()
    assert migrated(tutorial + other + tutorial).decode() == alone + other + alone


@pytest.mark.parametrize(
    "keys",
    [
        "logicalType: STRING, required: 'yes', enum: [a, a, no, 007, 1.10], tags: pii, examples: 2024-01-01",
        "logicalType: uuid",
        "logicalType: varchar(5)",
        "physicalType: int, logicalTypeOptions: {minimum: '1', exclusiveMinimum: true}",
        "physicalType: int, logicalTypeOptions: {maximum: 1e3, exclusiveMaximum: false}",
        "logicalType: date, physicalType: timestamp, logicalTypeOptions: {defaultTimezone: UTC, minimum: 2020-01-01}",
        "logicalType: array, logicalTypeOptions: {minItems: 1}, properties: [{name: a, logicalType: string}]",
        "logicalType: object, physicalType: array<int>, items: {logicalTypeOptions: {minimum: 1}, physicalType: int}",
        "logicalType: map",
        "logicalType: map, map: {value: {logicalType: integer}}",
        "id: not.an.id, classification: 1, description: null, customProperties: {a: 1}",
        "relationships: [{from: v, to: other.id, type: fk}, {to: other.key}]",
        "quality: [{rule: validValues, validValues: [a], mustBeLessThan: 5%}]",
        "quality: [{id: r, metric: nullPercent, mustBeGreaterThan: 1, mustBeLessThan: '9'}]",
        "quality: [{query: select true, mustBe: true}, {rule: between, mustBe: 1}]",
        "quality: [{engine: soda}, {metric: invalidValues}]",
        "quality: {type: custom, engine: dbt, implementation: {accepted_values: {values: [no, 1.0]}}}",
    ],
)
def test_what_the_reader_tolerates_becomes_valid(keys):
    assert migrated(with_properties(f"{{name: v, {keys}}}")).count(b"name: v") == 1


def test_loose_fundamentals_become_valid():
    rest = (
        "description: Orders\nteam: checkout\nservers: [{type: Snowflake, schema: s}]\nsupport: {url: x}\ncolour: red"
    )
    text = (
        with_properties("{name: v, physicalType: NUMBER}", rest=rest)
        .replace("id: orders\n", "")
        .replace("1.0.0", "1.10")
    )
    contract = read(migrated(text))
    assert (contract.id, str(contract.version), contract.description) == ("c", "1.10", "Orders")
    assert (str(contract.tables[0].columns[0].type), contract.custom["colour"].value) == ("decimal(38,0)", "red")


@pytest.mark.parametrize(
    ("keys", "rule"),
    [
        ("requried: true", "cannot-migrate"),
        ("logicalType: string, logicalTypeOptions: {minimum: 1}", "cannot-migrate"),
        ("quality: [{type: sql, query: select 0}]", "cannot-migrate"),
        ("relationships: [{to: other}]", "cannot-migrate"),
        ("required: perhaps", "invalid-value"),
    ],
)
def test_what_would_be_lost_or_hidden_is_refused(keys, rule):
    assert refusals(with_properties(f"{{name: v, {keys}}}")) == [(rule, 8)]


def test_variables_stay_variables():
    text = with_properties("{name: v, logicalType: integer, logicalTypeOptions: {minimum: '${LOW:-1}'}}")
    assert migrate(text.encode(), "c.yaml", Diagnostics()).decode().strip() == text.replace("v3.1.0", "v3.2.0").strip()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "contracts").mkdir()
    for name in OLDER:
        (tmp_path / "contracts" / name).write_bytes((SAMPLES / name).read_bytes())
    return tmp_path / "contracts"


def run(*arguments):
    return CliRunner().invoke(cli, ["migrate", *arguments])


def is_untouched(folder):
    return all((folder / name).read_bytes() == (SAMPLES / name).read_bytes() for name in OLDER)


def test_a_dry_run_shows_the_difference_and_writes_nothing(folder):
    result = run("contracts", "--dry-run")
    assert (result.exit_code, is_untouched(folder)) == (0, True)
    assert "-dataset:\n" in result.stdout and "+schema:\n" in result.stdout


def test_without_paths_it_takes_the_projects_contracts(folder):
    (folder.parent / "dbt_project.yml").write_text("name: shop\n")
    assert run().stdout.splitlines() == [f"Updated contracts/{name}" for name in OLDER]
    assert [found((folder / name).read_bytes()) for name in OLDER] == [[], [], []]
    assert run().stdout == "Nothing to migrate.\n"


def test_one_bad_file_changes_none(folder):
    (folder / "z.yaml").write_text(HEAD + "schema: orders\n")
    result = run("contracts")
    assert (result.exit_code, is_untouched(folder)) == (2, True)
    assert "contracts/z.yaml:5:1: error[invalid-value]" in result.stderr
