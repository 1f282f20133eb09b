import json
import re
import subprocess

import pytest

from exporting import AWKWARD, column, export, write_contract
from harness.environments import environment
from harness.project import contract, options

pytestmark = pytest.mark.extended

LINE = {"logicalType": "object", "required": True, "properties": [column("sku", required=True)]}
PROPERTIES = [
    column("id", "bigint", primaryKey=True, description=AWKWARD),
    column("status", required=True, enum=["placed", 'it\'s "late"\u2028'], description="@ts-ignore"),
    column("Order Total", "decimal(12,2)", classification="*/ restricted", deprecated=True),
    column("level", "integer", enum=[-1, 2]),
    column("payload", "json", required=True),
    column("stock", "map<text, integer>"),
    column("at", "timestamptz"),
    {"name": "lines", "logicalType": "array", "items": LINE},
]
GOOD = {"id": 1, "status": "placed", "payload": 0}
FULL = {"Order Total": 1.5, "level": -1, "stock": {"a": None}, "at": "2030-01-31T00:00Z", "lines": [{"sku": "a"}]}
ACCEPTED = [GOOD, GOOD | FULL, GOOD | dict.fromkeys(FULL), GOOD | {"status": 'it\'s "late"\u2028'}]
REFUSED = [
    {"id": 1, "state": "placed", "payload": 0},
    GOOD | {"order_total": 1.5},
    GOOD | {"id": None},
    GOOD | {"payload": None},
    GOOD | {"status": "Placed"},
    GOOD | {"level": 3},
    GOOD | {"id": "1"},
    GOOD | {"stock": {"a": "1"}},
    GOOD | {"lines": [{"sku": None}]},
    GOOD | {"lines": [None]},
]


def test_tsc_accepts_good_rows_and_refuses_each_bad_one(tmp_path):
    write_contract(tmp_path, contract("orders", PROPERTIES, table={"description": AWKWARD}))
    is_open = options(extra_columns="allow")
    write_contract(tmp_path, contract("record", [column("a", "map<text, text>")], customProperties=is_open))
    out = export(tmp_path, "typescript").out
    lines = [
        *(f"({json.dumps(row)}) satisfies Orders;" for row in (*REFUSED, *ACCEPTED)),
        '({"a": {"b": "c"}, "more": 1}) satisfies Record;',
        'import type { Orders } from "./orders_v1";',
        'import type { Record } from "./record_v1";',
    ]
    (out / "rows.ts").write_text("\n".join(lines))
    tsc = [environment("typescript") / "node_modules/.bin/tsc", "--strict", "--noEmit", "--lib", "es5", "rows.ts"]
    done = subprocess.run(tsc, cwd=out, capture_output=True, text=True)
    faults = set(re.findall(r"(?m)^(\S+)\((\d+),", done.stdout))
    assert faults == {("rows.ts", str(line)) for line in range(1, len(REFUSED) + 1)}, done.stdout + done.stderr
