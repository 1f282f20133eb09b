"""Two builds at once, on Postgres."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from time import sleep

import yaml


@contextmanager
def paused_build(project, *arguments):
    """Starts a build that waits for the table `main.barrier`, which one of its rules must read. Yields a second project
    on the same database, and then lets the build end."""
    warehouse = project.warehouse
    settings = yaml.safe_load(project.read("dbt_project.yml"))["vars"]["dbt_odcs"]
    with ThreadPoolExecutor() as pool, closing(warehouse.connect()) as holder, tempfile.TemporaryDirectory() as folder:
        holder.cursor().execute("begin; lock table main.barrier")
        build = pool.submit(project.dbt, *arguments)
        while warehouse.sql("select count(*) from pg_locks where not granted") == [(0,)]:
            assert not build.done(), build.result().output
            sleep(0.1)
        yield type(project)(folder, warehouse, settings=settings)
    build.result()
