"""Runs a Python script with the Databricks SQL connector leading to databricks_spark.py. The adapter is untouched."""

import runpy
import sys
from multiprocessing.connection import Client

import databricks.sql
from databricks.sql.exc import ServerOperationError
from dbt.adapters.databricks import connections, credentials
from serving import PORT


class _Cursor:
    query_id, open = "query", True

    def __init__(self, server):
        self.server, self.connection = server, self

    def execute(self, sql, _parameters=None):
        self.server.send(sql)
        if isinstance(answer := self.server.recv(), str):
            raise ServerOperationError(answer)
        columns, self.rows = answer
        self.description = [(*column, None, None, None, None, None) for column in columns]
        return self

    def cursor(self):
        return _Cursor(self.server)

    def schemas(self, *_):
        return self.execute("show schemas")

    def fetchall(self):
        return self.rows

    def fetchmany(self, size):
        return self.rows[:size]

    def fetchone(self):
        return self.rows[0]

    def get_session_id_hex(self):
        return "session"

    def close(self):
        pass


databricks.sql.connect = lambda **_: _Cursor(Client(("127.0.0.1", PORT)))
# These two ask the workspace's REST API, which is not imitated.
connections.check_spog_preconditions = lambda **_: None
credentials.DatabricksCredentialManager._ensure_config = lambda _: None
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
