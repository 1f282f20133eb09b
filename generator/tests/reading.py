"""Loads contracts from text, for the tests of the reader."""

from pathlib import Path
from textwrap import dedent, indent

from dbt_odcs.diagnostics import Diagnostics, Severity
from dbt_odcs.odcs.load import load

SAMPLES = Path(__file__).parent / "odcs" / "samples"
HEAD = "apiVersion: v3.1.0\nkind: DataContract\nid: orders\nversion: 1.0.0\n"


def loaded(text, path="c.yaml"):
    """The contracts of a file, and its diagnostics."""
    diagnostics = Diagnostics()
    content = text if isinstance(text, bytes) else dedent(text).encode()
    return [each.contract for each in load(content, path, diagnostics)], diagnostics


def read(text, path="c.yaml"):
    """The one contract of a file that has no error."""
    contracts, diagnostics = loaded(text, path)
    assert not diagnostics.has(Severity.ERROR), diagnostics
    (contract,) = contracts
    return contract


def found(text, path="c.yaml"):
    return [(each.severity.value, each.rule, each.at.line) for each in loaded(text, path)[1]]


def with_properties(*properties, table="", rest=""):
    """The first property is on line 8."""
    listed = "".join(f"      - {each}\n" for each in properties)
    return f"{HEAD}schema:\n  - name: orders\n    properties:\n{listed}{indent(table, '    ')}\n{rest}\n"


def column(keys):
    return read(with_properties(f"{{name: v, {keys}}}")).tables[0].columns[0]


def checks(of_column):
    return {check.kind.keyword: check.value for check in of_column.checks}
