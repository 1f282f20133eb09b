"""`dbt-odcs check --file` beside `datacontract test`, on the same files and the same 50 checks."""

import json
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import duckdb

from benchmarks.contenders import measure
from benchmarks.workload import Workload
from harness.environments import program


def files(bench):
    for rows, format_ in ((10_000_000, "parquet"), (1_000_000, "csv"), (100, "csv")):
        folder, workload = Path(tempfile.mkdtemp(dir=bench.folder)), Workload(rows)
        name = f"rows.{format_}"
        duckdb.connect().execute(f"copy ({workload.model()}) to '{folder / name}'")
        server = {"server": "file", "type": "local", "path": name, "format": format_}
        (folder / "rows.yaml").write_text(json.dumps({**workload.contract("rows", "duckdb"), "servers": [server]}))
        commands = {
            "ours": [Path(sys.executable).with_name("dbt-odcs"), "check", "rows.yaml", "--file", name],
            "peer": [program("datacontract-files", "datacontract"), "test", "rows.yaml"],
        }
        contenders = [SimpleNamespace(name=key, command=command, root=folder) for key, command in commands.items()]
        bench.compare(f"`check`, {rows:,} rows, {format_}", contenders, lambda each: measure(each.command, each.root))
