"""How files become typed rows, in real DuckDB and without dbt."""

import json

import duckdb
import pytest
import yaml

from dbt_odcs.diagnostics import CannotProceed, Diagnostics
from dbt_odcs.model import Settings
from dbt_odcs.odcs.load import load
from dbt_odcs.project.commands.check.file_formats import files_matching
from dbt_odcs.project.commands.check.file_table import FileTable
from harness.project import contract

BAD = "unreadable"
COLUMNS = [
    {"name": "id", "physicalType": "integer"},
    {"name": "city", "physicalType": "text"},
    {"name": "amount", "physicalType": "decimal(12,2)", "classification": "restricted"},
]
CLEAN = 'id,city,amount\n1,Zürich,2.50\n2,"a, ""b""\nc",\n'
ROWS = [("1", "Zürich", "2.50"), ("2", 'a, "b"\nc', None)]
RECORDS = [{"id": 1, "city": "Zürich", "amount": 2.5}, {"ID": "2", "city": 'a, "b"\nc'}]


def read(folder, name, content, columns=COLUMNS, diagnostics=None):
    """The rows as text, and the results."""
    if content is not None:
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (loaded,) = load(yaml.safe_dump(contract("t", columns)).encode(), "t.yaml", Diagnostics())
    files = FileTable(files_matching([str(folder / name)]), folder / "t.duckdb", loaded.contract.tables[0], "t")
    _, results = files.load(Settings(), Diagnostics() if diagnostics is None else diagnostics)
    with duckdb.connect(files.database) as database:
        cells = ", ".join(f'cast("{column["name"]}" as text)' for column in columns)
        return database.execute(f"set TimeZone = 'UTC'; select {cells} from t").fetchall(), results


VALUES = {
    "integer": {"7": "7", " +7 ": "7", "7.0": "7", "1e3": "1000", " ": None, "2.5": BAD, "1_000": BAD, "0x1F": BAD},
    "smallint": {"40000": BAD, "-": BAD, "25e-1": BAD},
    "decimal(12,2)": {"2.50": "2.50", ".5": "0.50", "2.500": "2.50", "1E-2": "0.01", "2.505": BAD, "2,50": BAD},
    "decimal(3,2)": {"10": BAD, "NaN": BAD},
    "double": {"1.5e3": "1500.0", "1,5": BAD},
    "boolean": {"TRUE": "true", "0": "false", "maybe": BAD},
    "date": {"2030-01-31": "2030-01-31", "2030-01-31 00:00:00": "2030-01-31", "2030-01-31 09:00": BAD, "1/2/30": BAD},
    "timestamp": {"2030-01-31T09:30+02:00": "2030-01-31 07:30:00", "2030-01-31 09:30": "2030-01-31 09:30:00"},
    "timestamptz": {"2030-01-31T09:30:00Z": "2030-01-31 09:30:00+00", "2030-02-30 09:00": BAD, "infinity": BAD},
    "uuid": {"abc": BAD},
    "text": {" 007 ": " 007 "},
    "json": {'{"a":1}': '{"a":1}', "{a": BAD},
    "array<int>": {"[1, null]": "[1, NULL]", "[]": "[]", "[1.5]": BAD, "{}": BAD},
    "struct<a int, b array<date>>": {'{"a": 1}': "{'a': 1, 'b': NULL}", '{"b": ["x"]}': BAD, "1": BAD},
    "map<string, int>": {'{"a": 1}': "{a=1}", '{"a": "x"}': BAD},
}


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_text_is_read_as_the_type_or_is_a_breach(tmp_path, ending):
    cases = [(type_, *pair) for type_, values in VALUES.items() for pair in values.items()]
    cells = ", ".join(f"'{text}' as c{n}" for n, (_, text, _) in enumerate(cases))
    duckdb.sql(f"copy (select {cells}) to '{tmp_path}/t.{ending}'")
    columns = [{"name": f"c{n}", "physicalType": type_} for n, (type_, _, _) in enumerate(cases)]
    (row,), results = read(tmp_path, f"t.{ending}", None, columns)
    found = [BAD if result.status == "fail" else cell for cell, result in zip(row, results, strict=True)]
    assert [(*case[:2], value) for case, value in zip(cases, found, strict=True)] == cases


def test_a_parquet_value_of_another_type_is_never_rounded(tmp_path):
    cases = [
        ("7::bigint", "integer", "7"),
        ("5000000000", "integer", BAD),
        ("2.505", "decimal(12,2)", BAD),
        ("2.5::double", "decimal(12,2)", "2.50"),
        ("2.5::double", "integer", BAD),
        ("timestamp '2030-01-31 09:00'", "date", BAD),
        ("[1.5]", "array<int>", BAD),
        ("{'a': 1::bigint}", "struct<a int>", "{'a': 1}"),
    ]
    cells = ", ".join(f"{value} as c{n}" for n, (value, _, _) in enumerate(cases))
    duckdb.sql(f"copy (select {cells}) to '{tmp_path}/t.parquet'")
    columns = [{"name": f"c{n}", "physicalType": case[1]} for n, case in enumerate(cases)]
    (row,), results = read(tmp_path, "t.parquet", None, columns)
    found = [BAD if result.status == "fail" else cell for cell, result in zip(row, results, strict=True)]
    assert found == [case[2] for case in cases]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", CLEAN),
        ("T.CSV", "\ufeff" + CLEAN),
        ("t.csv", 'id,city,amount\r\n1,Zürich,2.50\r\n2,"a, ""b""\nc",\r\n'),
        ("t.csv", 'sep=;\n"ID"; City ;AMOUNT\n1;Zürich;2.50\n2;"a, ""b""\nc";""'),
        ("t.tsv", 'amount\tid\tcity\n2.50\t1\tZürich\n\t2\t"a, ""b""\nc"\n'),
        ("t.csv", f"Orders of May,,\n\n{CLEAN}\n,,\n"),
        ("t.csv", f'"Orders\nof May",,\n{CLEAN}'),
        ("t.csv", '"Orders\nof May",,\r\nid,city,amount\r\n1,Zürich,2.50\r\n2,"a, ""b""\nc",\r\n'),
        ("t.csv", f"City,Zürich\nID,City,Total\n{CLEAN}"),
        ("t.csv", 'id, city, amount\n1, Zürich, 2.50\n2, "a, ""b""\nc", \n'),
        ("t.json", json.dumps(RECORDS, indent=2)),
        ("t.json", "\ufeff" + json.dumps(RECORDS, indent=2)),
        ("t.json", "\ufeff" + "\n".join(json.dumps(each, indent=2) for each in RECORDS)),
        ("t.jsonl", "\ufeff" + "\n".join(map(json.dumps, RECORDS))),
        ("t.jsonl", "\r\n".join(map(json.dumps, RECORDS))),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_rows(tmp_path, name, content):
    rows, results = read(tmp_path, name, content)
    assert rows == ROWS and {result.status for result in results} == {"pass"}


def test_an_unreadable_value_keeps_its_row_and_a_sensitive_one_is_masked(tmp_path):
    rows, results = read(tmp_path, "t.csv", "id,city,amount\nx,Rome,marker\n")
    assert rows == [(None, "Rome", None)]
    assert [result.rows for result in results if result.is_breach] == [
        [{"id": "x", "city": "Rome", "amount": "***"}]
    ] * 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "id,city,amount\n1,a,2\n2,marker\n", "fewer fields"),
        ("t.csv", "id,city,amount\n2,marker,1,5\n", "more fields"),
        ("t.csv", "id,city,amount\n2,marker,1,\n", "more fields"),
        ("t.csv", "id,city\n1,marker\n" + CLEAN, "more fields"),  # two exports in one file
        ("t.csv", 'id,city,amount\n2,"marker"x,1\n', "quoted value"),
        ("t.csv", CLEAN.encode("cp1252"), "not UTF-8"),
        ("t.csv", CLEAN.encode("utf-16"), "not UTF-8"),
        ("t.csv", ("id,city,amount\n" + "1,a,2\n" * 9000 + "1,markeré,2\n").encode("cp1252"), "not UTF-8"),
        ("t.jsonl", "", "empty"),
        ("t.csv", "id,city,amount\r\n1,a,2\n2,b,3\r\n", "lines end in different ways"),
        ("t.csv", "1,marker,2\n", "No line at its top"),
        ("t.csv", "id,ID,city,amount\n", "two columns named `id`"),
        ("t.json", '{"data": [{"id": 1}]}', "No record has a key"),
        ("t.json", "[1]", "not a JSON object"),
        ("t.jsonl", '{"id": 1}\n{"id": marker}\n', "not valid JSON"),
        ("t.parquet", "marker", "DuckDB cannot read it"),
        ("t.xlsx", "", "format is not known"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause_and_no_value(tmp_path, name, content, cause):
    with pytest.raises(CannotProceed, match=cause) as raised:
        read(tmp_path, name, content)
    assert "marker" not in str(raised.value)


def test_json_files_of_both_layouts_are_one_table(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(RECORDS[:1]), "utf-8-sig")
    (tmp_path / "b.json").write_text(json.dumps(RECORDS[1]))
    assert sorted(read(tmp_path, "*.json", None)[0]) == ROWS


def test_malformed_json_is_reported_at_its_line(tmp_path):
    with pytest.raises(CannotProceed) as raised:
        read(tmp_path, "t.jsonl", '{"id": 1}\n{"id": 2\n{"id": 3}\n')
    assert [each.at.line for each in raised.value.diagnostics] == [2]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("t.csv", "id,city,amount\n", [("WARNING", "no-rows")]),
        ("t.json", "[]", [("WARNING", "no-rows")]),
        ("t.json", '{"id": 1, "city": "a", "total": -1}', [("WARNING", "missing-column")]),
        ("t.json", '{"id": 1, "city": "a"}', [("NOTE", "missing-column")]),
        ("t.json", json.dumps(RECORDS), []),
    ],
)
def test_checks_that_had_no_value_to_judge_are_reported(tmp_path, name, content, expected):
    read(tmp_path, name, content, diagnostics=(found := Diagnostics()))
    assert [(each.severity.name, each.rule) for each in found] == expected


def test_a_blank_line_in_a_file_of_one_column_is_a_null(tmp_path):
    assert read(tmp_path, "t.csv", 'id\n1\n\n""\n2\n', COLUMNS[:1])[0] == [("1",), (None,), (None,), ("2",)]


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({"t.csv": "3,Rome,1\n" + CLEAN}, "Left out 1 line that looks like a row"),
        ({"t.csv": "Orders,,\n" + CLEAN}, None),
        (
            {"a.json": RECORDS[0], "b.json": {"id": 2, "city": "x", "total": 1}},
            "No record of b.json has the key `amount`",
        ),
        ({"a.json": {**RECORDS[0], "note": 1}, "b.json": {"id": 2, "city": "x", "note": 1}}, None),
    ],
)
def test_what_may_have_gone_unchecked_gets_a_warning(tmp_path, files, warning):
    for name, content in files.items():
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    read(tmp_path, "*.*", None, diagnostics=(found := Diagnostics()))
    assert [warning in each.message for each in found] == [True] * bool(warning)


def test_a_partition_folder_gives_only_the_columns_that_the_file_lacks(tmp_path):
    for city, amount in (("New%20York", "2.5"), ("NULL", "x")):
        (folder := tmp_path / f"id=9/city={city}/amount={amount}").mkdir(parents=True)
        duckdb.sql(f"copy (select 1 as id) to '{folder}/p.parquet'")
    rows, results = read(tmp_path, "**/p.parquet", None)
    assert rows == [("1", None, None), ("1", "New York", "2.50")]
    assert [result.clause for result in results if result.is_breach] == ["amount.readable"]
