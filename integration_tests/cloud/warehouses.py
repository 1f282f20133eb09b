"""The real dbt adapters of the cloud warehouses, each against a stand-in, as warehouses for a DbtProject.

Their SDKs look for metadata servers and send telemetry. So a stand-in has a network namespace with only loopback, and
dbt runs in there too, with dummy credentials.
"""

import json
import os
import shlex
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from cloud.stand_ins.serving import PORT
from harness.engines import spark_settings
from harness.environments import program
from harness.programs import require
from harness.warehouses import Postgres

_SCRIPTS = Path(__file__).with_name("stand_ins")
_IS_ROOT = os.geteuid() == 0


@contextmanager
def stand_in(name, folder, postgres_port):
    """Yields a function that makes an empty warehouse. `postgres_port` is a function too, as few need it."""
    python = [program("dbt-cloud", "python"), *[_SCRIPTS / "databricks_client.py"] * (name == "databricks")]
    env = {**os.environ, "SPARK_LOCAL_IP": "127.0.0.1"}
    isolated = [require("unshare"), "--net", *["--map-root-user"] * (not _IS_ROOT)]
    command = [*isolated, *_server_command(name, folder, postgres_port)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env=env, stderr=log, **pipes) as child,
    ):
        assert child.stdout.readline(), (folder / "log").read_text()[-4000:]
        inside = [require("nsenter"), f"--target={child.pid}", "--net"]
        inside += ["--user", "--preserve-credentials"] * (not _IS_ROOT)
        for script, arguments in (("python", python), ("dbt", [*python, program("dbt-cloud", "dbt")])):
            (folder / script).write_text(f'#!/bin/sh\nexec {shlex.join(map(str, inside + arguments))} "$@"\n')
            (folder / script).chmod(0o755)
        server = SimpleNamespace(process=child, dbt=folder / "dbt", postgres_port=postgres_port)
        yield lambda: _WAREHOUSES[name](server)


def _server_command(name, folder, postgres_port):
    if name == "redshift":
        [(sockets,)] = Postgres(postgres_port()).sql("show unix_socket_directories")
        return [sys.executable, _SCRIPTS / "redshift_proxy.py", f"{sockets}/.s.PGSQL.{postgres_port()}"]
    if name == "databricks":
        settings = {**spark_settings(folder), "spark.sql.sources.partitionOverwriteMode": "dynamic"}
        return [program("dbt-engines", "python"), _SCRIPTS / "databricks_spark.py", json.dumps(settings)]
    return [program({"bigquery": "zetasql", "snowflake": "fakesnow"}[name], "python"), _SCRIPTS / f"{name}_api.py"]


class _StandIn:
    def __init__(self, server):
        self.process, self.dbt, self.schema = server.process, server.dbt, f"test_{uuid.uuid4().hex[:12]}"
        self.profile = {"type": self.name, "schema": self.schema, "threads": 1, **self.connection}
        self.sql(f"create schema {self.schema}")

    def sql(self, statement):
        """Name each table with `self.schema`. Decimals and times come back as text."""
        print(json.dumps(statement), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        assert "error" not in answer, answer["error"]
        return [*map(tuple, answer["rows"])]


class BigQuery(_StandIn):
    name = "bigquery"
    connection = {  # noqa: RUF012
        "method": "oauth-secrets",
        "token": "dummy",
        "project": "lake",
        "api_endpoint": f"http://127.0.0.1:{PORT}",
        "job_retries": 0,
    }


class Snowflake(_StandIn):
    name = "snowflake"
    connection = {  # noqa: RUF012
        "account": "fakesnow",
        "user": "dummy",
        "password": "dummy",
        "database": "lake",
        "warehouse": "small",
        "host": "127.0.0.1",
        "port": PORT,
        "protocol": "http",
        "platform_detection_timeout_seconds": 0,
    }


class Databricks(_StandIn):
    name = "databricks"
    connection = {  # noqa: RUF012
        "host": "127.0.0.1",
        "http_path": "/sql/1.0/warehouses/dummy",
        "token": "dummy",
        "catalog": "spark_catalog",
    }


class Redshift(Postgres):
    name = "redshift"

    def __init__(self, server):
        super().__init__(server.postgres_port())
        self.dbt = server.dbt
        self.sql((_SCRIPTS / "redshift.sql").read_text(encoding="utf-8"))
        self.sql(f"alter database {self.database} set standard_conforming_strings = off")
        self.sql(f"alter database {self.database} set search_path = public, pg_catalog")
        self.profile |= {"type": "redshift", "port": PORT, "password": "dummy", "sslmode": "disable"}


_WAREHOUSES = {each.name: each for each in (BigQuery, Snowflake, Databricks, Redshift)}
