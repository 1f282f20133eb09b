"""What every kind of clause must have. A new kind fails here until it has all of it."""

import html
import re

import pytest
import yaml

from dbt_odcs.clauses import clauses_of, contract_clauses, kinds, promise_text
from dbt_odcs.exports.formats import FORMATS
from dbt_odcs.model.kinds import Sees, Tighter
from exporting import export, write_contract
from harness.project import REPOSITORY, contract
from reading import read
from rule_fixtures import findings

MACROS = "".join(file.read_text(encoding="utf-8") for file in (REPOSITORY / "macros").rglob("*.sql"))
EXAMPLES = yaml.safe_load((REPOSITORY / "generator/tests/clauses/kinds.yaml").read_text(encoding="utf-8"))
EXPORTS = [name for name in FORMATS if name != "backstage"]  # a catalog checks nothing
# The kinds that are no entry of `checks`, and what runs them.
RUN_BY = {"column": "contract_drift", "endDate": "contract_drift", "frequency": "freshness", "custom": None}
RUN_BY["timeOfAvailability"] = "freshness"

each_kind = pytest.mark.parametrize("kind", kinds.KINDS.values(), ids=str)


def document(kind, has_clause=True, version="1.0.0"):
    assert kind.keyword in EXAMPLES, f"Add an example of `{kind}` to kinds.yaml"
    example = EXAMPLES[kind.keyword]
    own = example if has_clause else {}
    columns = [
        {"name": "id", "physicalType": "integer", "primaryKey": example.get("key", False)},
        {"name": "v", "physicalType": example.get("type", "integer"), **own.get("property", {})},
        *own.get("more", []),
    ]
    return contract("orders", columns, version=version, table=own.get("object"), slaProperties=own.get("levels", []))


@each_kind
def test_it_has_a_macro_that_agrees_on_its_grain(kind):
    if kind.keyword in RUN_BY:
        assert RUN_BY[kind.keyword] is None or f"{{% test {RUN_BY[kind.keyword]}(" in MACROS
    elif listed := re.search(rf"'{kind.keyword}': \('(\w+)', '(_\w+)'", MACROS):
        assert listed[1] == kind.grain.name.lower() and f"{{% macro {listed[2]}(" in MACROS
    else:
        assert f"{{% macro _check_{kind.keyword}(" in MACROS and kind.grain.name == "ROW"
    # `_reads_nested_data` goes by the name.
    assert (kind.sees is Sees.PARTS) == kind.keyword.endswith(("Items", "Properties", "dimensions"))


@each_kind
def test_it_has_its_own_wording(kind):
    assert kind.wording and [other.wording for other in kinds.KINDS.values()].count(kind.wording) == 1
    promised = read(yaml.safe_dump(document(kind)))
    texts = [promise_text(each) for each in clauses_of(promised, promised.tables[0]) if each.kind is kind]
    assert (texts or kind is kinds.END_DATE) and all(text and "None" not in text for text in texts)


@each_kind
def test_it_has_a_direction_and_diff_sees_it_go(kind):
    by_sign = {">": Tighter.HIGHER, "<": Tighter.LOWER}.get(kind.sign[:1])
    assert isinstance(kind.tighter, Tighter) and by_sign in (None, kind.tighter)
    old, new = (read(yaml.safe_dump(each)) for each in (document(kind), document(kind, False, "1.0.1")))
    assert EXAMPLES[kind.keyword]["removal"] in {finding.change.rule.id for finding in findings([old], [new])}


@each_kind
def test_the_techdocs_pages_list_it(kind, tmp_path):
    write_contract(tmp_path, document(kind))
    pages = "".join(page.read_text() for page in export(tmp_path, "backstage").out.glob("*/docs/*.md"))
    promised = read(yaml.safe_dump(document(kind)))
    clauses = [*clauses_of(promised, promised.tables[0]), *contract_clauses(promised)]
    names = [each.columns[0][0] if kind is kinds.COLUMN else each.id for each in clauses if each.kind is kind]
    assert names and all(f"| {name} |" in html.unescape(pages) for name in names) and "None" not in pages


@each_kind
def test_each_exporter_keeps_it_or_says_that_it_does_not(kind, tmp_path):
    def exported(format_, has_clause):
        write_contract(tmp_path, document(kind, has_clause))
        done = export(tmp_path, format_, "--adapter", "postgres")
        return [file.read_bytes() for file in sorted(done.out.rglob("*")) if file.is_file()], done.messages()

    keepers = set()
    for format_ in EXPORTS:
        (plain, lacks), (files, now_lacks) = exported(format_, False), exported(format_, True)
        if now_lacks == lacks:
            assert files != plain or kind is kinds.END_DATE, f"{format_} drops it in silence"
            keepers |= {format_} if files != plain else set()
    assert sorted(keepers) == sorted(EXAMPLES[kind.keyword]["kept_by"])
