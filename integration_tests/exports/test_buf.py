import os
import shutil
import subprocess

import pytest

from exporting import AWKWARD, column, export, export_orders, write_contract
from exports.documented import block
from harness.environments import program
from harness.project import contract

pytestmark = pytest.mark.extended

ADDRESS = [column("zip", required=True), column("kind", enum=["home", "Home", "unspecified", "2nd", "", AWKWARD])]
COLUMNS = [
    column("id", "bigint", required=True, description=AWKWARD),
    column("Order Total", "decimal(12,2)", deprecated=True),
    column("order_total", "double"),
    column("status", enum=["paid", "open"]),
    column("status_is", enum=["paid_yes"]),
    column("status_is_paid", enum=["yes"]),
    column("placed_at", "timestamptz"),
    column("address", "struct", properties=ADDRESS),
    column("grid", "integer[][]"),
    column("stock", "map(integer, text[])"),
    column("stock_entry", "struct(a text)"),
    column("lines", "array", items={"logicalType": "object", "properties": ADDRESS}),
    *(
        column(name, "json")
        for name in ("message", "option", "google", "line_1", "line1", "placedAt", "注文", "[odd]", AWKWARD)
    ),
    *(column(f"of_{type_}", type_) for type_ in ("date", "time", "interval", "uuid", "blob", "hugeint", "utinyint")),
]


def buf(folder, *arguments):
    env = {**os.environ, "BUF_CACHE_DIR": str(folder.parent / "cache")}
    done = subprocess.run([program("buf", "buf"), *arguments], cwd=folder, env=env, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def breaking(tmp_path):
    """Runs `buf breaking`, configured as the docs say, from COLUMNS to other columns."""
    out = export_orders(tmp_path, "protobuf", COLUMNS).out
    (out / "buf.yaml").write_text(block("reference/export-formats.md", "buf.yaml"))
    shutil.copytree(out, tmp_path / "before")

    def run(columns):
        export_orders(tmp_path, "protobuf", columns)
        assert buf(out, "lint") == (0, "")
        return buf(out, "breaking", "--against", "../before")

    return run


def test_lint_passes_for_every_type_name_and_major(tmp_path):
    for name, version in (("orders", "0.3.0"), ("orders", "2.0.0"), ("3 Odd-Names", "1.0.0"), ("google", "1.0.0")):
        write_contract(tmp_path, contract(name, COLUMNS, version=version), f"{name}{version}.yaml")
    out = export(tmp_path, "protobuf").out
    assert buf(out, "lint") == (0, "")
    assert buf(out, "format", "--diff", "--exit-code") == (0, "")


def test_a_column_or_a_value_inserted_first_breaks_nothing(breaking):
    changed = {"status": {"enum": ["new", "open", "paid"]}, "address": {"properties": [column("street"), *ADDRESS]}}
    assert breaking([column("first"), *(each | changed.get(each["name"], {}) for each in COLUMNS)]) == (0, "")


def test_removals_are_reserved(breaking):
    assert breaking([COLUMNS[0], column("status", enum=["open"]), column("later", "boolean")]) == (0, "")


def test_a_changed_type_breaks(breaking):
    code, output = breaking([column("id", "text", required=True), *COLUMNS[1:]])
    assert code == 100 and 'Field "1" with name "id"' in output
