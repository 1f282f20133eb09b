import os
from contextlib import ExitStack
from functools import cache

import pytest

from cloud.warehouses import stand_in
from harness import systems
from harness.dbt_process import NO_TELEMETRY
from harness.engines import Spark, Trino, s3_server, spark_server, trino_server
from harness.environments import program
from harness.programs import missing
from harness.project import DbtProject, PlatformProject, V2Project
from harness.warehouses import DuckDB, Postgres, postgres_binaries, postgres_server

os.environ.update(NO_TELEMETRY)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the environments come with no bytecode


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        systems.schedule(items)


@pytest.fixture(scope="session")
def postgres_port():
    binaries = postgres_binaries() or missing("PostgreSQL's server binaries (initdb, pg_ctl)")
    with postgres_server(binaries) as port:
        yield port


@pytest.fixture(scope="session")
def trino_port(tmp_path_factory):
    folder = tmp_path_factory.mktemp
    with s3_server(folder("s3")) as s3_port, trino_server(folder("trino"), s3_port) as port:
        yield port


@pytest.fixture(scope="session")
def spark_session(tmp_path_factory):
    with spark_server(tmp_path_factory.mktemp("spark")) as session:
        yield session


@pytest.fixture(scope="session")
def stand_ins(request, tmp_path_factory):
    """Starts each cloud warehouse's stand-in when it is first asked for."""

    def postgres_port():
        return request.getfixturevalue("postgres_port")

    with ExitStack() as running:
        yield cache(lambda name: running.enter_context(stand_in(name, tmp_path_factory.mktemp(name), postgres_port)))


@pytest.fixture(scope="session")
def new_project(request, stand_ins, tmp_path_factory):
    """Makes a project on an empty warehouse: `new_project("duckdb", settings={...})`. See `systems.on`."""

    def make(system, root=None, **keywords):
        root = root or tmp_path_factory.mktemp("project")
        if system == "dbt-v2":
            return V2Project(root, DuckDB(root), **keywords)
        if system == systems.PLATFORM:
            return PlatformProject(root, DuckDB(root), **keywords)
        if system in systems.CLOUDS:
            warehouse = stand_ins(system)()
            return DbtProject(root, warehouse, dbt_executable=warehouse.dbt, **keywords)
        if system == "postgres":
            warehouse = Postgres(request.getfixturevalue("postgres_port"))
        elif system in ("trino", systems.DELTA):
            warehouse = Trino(request.getfixturevalue("trino_port"), "lake" if system == "trino" else "delta")
        elif system == "spark":
            warehouse = Spark(request.getfixturevalue("spark_session"))
        else:
            warehouse = DuckDB(root)
        if system not in ("duckdb", "postgres"):
            keywords["dbt_executable"] = program(system if system in systems.RELEASES else "dbt-engines", "dbt")
        return DbtProject(root, warehouse, **keywords)

    return make


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def adapter(request):
    return request.param


@pytest.fixture(scope="module", params=systems.on(*systems.ENGINES))
def engine(request):
    return request.param


@pytest.fixture
def project(new_project, adapter):
    """An empty project, once on each database."""
    return new_project(adapter)
