"""Trino and Spark, as warehouses for a DbtProject."""

import json
import os
import subprocess
import time
import urllib.request
import uuid
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from harness.environments import environment, program
from harness.programs import require
from harness.warehouses import SESSION_ZONE, free_port

# Short runs on tiny tables: the optimising compiler and a concurrent collector cost more than they save.
_JVM_OPTIONS = [
    *("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m"),
    *("-XX:+UseSerialGC", "-Xmn400m", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
]
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Trino:
    name = "trino"

    def __init__(self, port, catalog="lake"):
        self.port, self.catalog, self.schema = port, catalog, f"test_{uuid.uuid4().hex[:12]}"
        location = f" with (location = 's3://delta/{self.schema}')" if catalog == "delta" else ""
        self.sql(f"create schema {self.schema}{location}")
        self.profile = {
            "type": "trino",
            "method": "none",
            "host": "127.0.0.1",
            "port": port,
            "user": "dbt",
            "database": catalog,
            "schema": self.schema,
            "timezone": SESSION_ZONE,
            "threads": 4,
        }

    def sql(self, statement):
        headers = {"X-Trino-User": "dbt", "X-Trino-Catalog": self.catalog, "X-Trino-Schema": self.schema}
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}/v1/statement", statement.encode(), headers)
        rows = []
        while request:
            with _direct.open(request) as response:
                page = json.load(response)
            assert "error" not in page, page["error"]["message"]
            rows += map(tuple, page.get("data", []))
            request = page.get("nextUri")
        return rows


class Spark:
    """dbt's `session` method, in a JVM that outlives each run."""

    name = "spark"

    def __init__(self, session):
        self.session, self.env, self.schema = session.process, session.env, f"test_{uuid.uuid4().hex[:12]}"
        self.sql(f"create schema {self.schema}")
        self.profile = {"type": "spark", "method": "session", "host": "127.0.0.1", "schema": self.schema, "threads": 1}

    def sql(self, statement):
        """Name each table with `self.schema`. Decimals and times come back as text."""
        print(json.dumps(statement), file=self.session.stdin, flush=True)
        answer = json.loads(self.session.stdout.readline())
        assert "error" not in answer, answer["error"]
        return [*map(tuple, answer["rows"])]


def spark_settings(folder):
    require("java")
    return {
        "spark.master": "local[1]",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "2g",
        "spark.driver.extraJavaOptions": " ".join(_JVM_OPTIONS),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.sql.session.timeZone": SESSION_ZONE,
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.codegen.wholeStage": "false",
    }


@contextmanager
def spark_server(folder):
    """Yields a new session, whose catalog is in memory."""
    settings, python = spark_settings(folder), program("dbt-engines", "python")
    command = [python, "-I", Path(__file__).with_name("spark_session.py"), json.dumps(settings)]
    env = {**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": str(python)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env=env, stderr=log, **pipes) as process,
    ):
        address = process.stdout.readline()
        assert address, (folder / "log").read_text()[-4000:]
        yield SimpleNamespace(process=process, env=json.loads(address))


@contextmanager
def s3_server(folder):
    """Yields the port of moto, with the bucket `delta`. Trino's Delta connector inserts into no local folder."""
    port = free_port()
    command = [program("moto", "moto_server"), "--host", "127.0.0.1", "--port", str(port)]
    with _running(command, folder, lambda: _answer(port, "delta", "PUT") is not None):
        yield port


@contextmanager
def trino_server(folder, s3_port):
    """Yields the port of a new server on the loopback address, with the catalogs `lake`, of Iceberg, and `delta`."""
    home, port = environment("trino-server") / "opt" / "trino-server", free_port()
    (folder / "etc" / "catalog").mkdir(parents=True)
    (folder / "plugin").mkdir()
    for plugin in ("iceberg", "delta-lake"):
        (folder / "plugin" / plugin).symlink_to(home / "plugin" / plugin)
    server = {
        "coordinator": "true",
        "node-scheduler.include-coordinator": "true",
        "http-server.http.port": port,
        "http-server.log.enabled": "false",
        "discovery.uri": f"http://127.0.0.1:{port}",
        "node.environment": "test",
        "node.id": "only",
        "node.bind-ip": "127.0.0.1",
        "node.internal-address": "127.0.0.1",
        "plugin.dir": folder / "plugin",
        "task.concurrency": 1,
        # It visits each finished query and task that it remembers several times a second.
        "task.info.max-age": "20s",
        "query.min-expire-age": "20s",
        "query.max-history": 1,
        "failure-detector.enabled": "false",
    }
    catalog = {
        "connector.name": "iceberg",
        "iceberg.catalog.type": "TESTING_FILE_METASTORE",
        "hive.metastore.catalog.dir": (folder / "lake").as_uri(),
    }
    delta = {
        "connector.name": "delta_lake",
        "hive.metastore": "file",
        "hive.metastore.catalog.dir": (folder / "delta").as_uri(),  # a rename moves a folder, which S3 cannot
        "hive.metastore.disable-location-checks": "true",
        "delta.enable-non-concurrent-writes": "true",
        "fs.native-s3.enabled": "true",
        "s3.endpoint": f"http://127.0.0.1:{s3_port}",
        "s3.path-style-access": "true",
        "s3.region": "us-east-1",
        "s3.aws-access-key": "dummy",
        "s3.aws-secret-key": "dummy",
    }
    for path, properties in (("config", server), ("catalog/lake", catalog), ("catalog/delta", delta)):
        (folder / "etc" / f"{path}.properties").write_text("".join(f"{k}={v}\n" for k, v in properties.items()))
    options = [*_JVM_OPTIONS, "-Xmx2G", "-Djdk.attach.allowAttachSelf=true", "-Dconfig=etc/config.properties"]
    command = [program("trino-server", "java"), *options, "-cp", f"{home}/lib/*", "io.trino.server.TrinoServer"]
    with _running(command, folder, lambda: b'"starting":false' in (_answer(port, "v1/info") or b"")):
        yield port


@contextmanager
def _running(command, folder, is_ready):
    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process:
        try:
            deadline = time.monotonic() + 600
            while not is_ready():
                assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()[-4000:]
                time.sleep(0.2)
            yield
        finally:
            process.kill()


def _answer(port, path, method="GET"):
    request = urllib.request.Request(f"http://127.0.0.1:{port}/{path}", method=method)
    try:
        with _direct.open(request, timeout=10) as reply:
            return reply.read()
    except OSError:
        return None
