import json
import os
import shutil
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from exporting import AWKWARD, column, export, write_contract
from exports.documented import block
from harness.environments import program
from harness.project import contract, options

pytestmark = pytest.mark.extended

PROPERTIES = [
    column("id", "bigint", primaryKey=True, description=AWKWARD),
    column("status", required=True, enum=["placed", "shipped"]),
    column("total", "decimal(12,2)", classification="confidential"),
    column("at", "timestamptz", required=True),
]


def test_a_reader_of_version_1_0_takes_the_rows_of_1_1(tmp_path):
    # The new column comes first, so only its Protobuf number and its Avro name keep the others in place.
    for version, properties in (("1.0.0", PROPERTIES), ("1.1.0", [column("coupon"), *PROPERTIES])):
        write_contract(tmp_path, contract("orders", properties, version=version))
        for format_ in ("avro", "protobuf"):
            shutil.copytree(export(tmp_path, format_).out, tmp_path / version / format_)
    command = [program("kafka", "python"), Path(__file__).with_name("through_kafka.py"), "1.0.0", "1.1.0"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [
        [{"id": key, "status": "placed", "total": "12.50", "at": "2030-01-31 00:00:00+00:00"} for key in (1, 2)],
        [{"id": key, "status": "STATUS_PLACED", "total": "12.50", "at": "2030-01-31T00:00:00Z"} for key in "12"],
    ]


@pytest.fixture
def registry():
    """It checks nothing. `requests` has the path and the body of each."""

    class Recorder(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"id": 1}')

        do_PUT = do_POST

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.requests = []
        Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("file", "own", "mode"),
    [
        ("dbt_project.yml", [], "FORWARD"),
        ("vars.yml", [], "FORWARD"),
        ("dbt_project.yml", options(compatibility="backward"), "BACKWARD"),
    ],
)
def test_the_recipe_registers_the_schema_with_the_contracts_compatibility(tmp_path, registry, file, own, mode):
    write_contract(tmp_path, contract("orders", PROPERTIES, customProperties=own), "orders.odcs.yaml")
    exported = export(tmp_path, "avro")
    shutil.copytree(exported.out, tmp_path / "exports/avro")
    (tmp_path / file).write_text("vars: {dbt_odcs: {compatibility: forward}}")
    (tmp_path / "register.py").write_text(block("guides/integrations.md", "register.py"))
    path = f"{program('kafka', 'python').parent}{os.pathsep}{os.defpath}"
    env = {"PATH": path, "SCHEMA_REGISTRY_URL": f"http://127.0.0.1:{registry.server_port}"}
    subprocess.run(["sh", "-ec", block("guides/integrations.md", "register.sh")], cwd=tmp_path, env=env, check=True)
    config, (subject, registered) = registry.requests
    assert config == ("/config/orders.v1-value", {"compatibility": mode})
    assert subject.startswith("/subjects/orders.v1-value/versions")
    assert registered["schema"] == exported.read("orders_v1.avsc")
