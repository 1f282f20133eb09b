"""A process that pays once for what every dbt run repeats, and forks itself for each command.

It is run by the Python of whichever environment has the dbt under test, so it imports nothing of the harness.
It reads one request a line, and answers each with the command's exit code.
"""

import atexit
import gc
import hashlib
import importlib
import itertools
import json
import marshal
import os
import pickle
import re
import signal
import sys
import tempfile
import time
import traceback
from functools import cache
from pathlib import Path

ENTRY_POINTS = {"dbt": ("dbt.cli.main", "cli"), "dbt-odcs": ("dbt_odcs.cli", "main")}
_MACRO = re.compile(r"\s*\{%-?\s*(macro|materialization|test)\s")
_WRITES = re.compile(r"(?im)^\s*(create|insert|delete|merge|alter|drop|commit)\b")
_COLUMNS = [{"name": "id", "data_type": "integer", "constraints": [{"type": "not_null"}], "data_tests": ["not_null"]}]
_SMALL_PROJECT = {
    "dbt_project.yml": {"name": "warm", "profile": "warm"},
    "packages.yml": {"packages": [{"local": "dbt_packages/dbt_odcs"}]},
    "models/warm.sql": "select 1 as id",
    "models/warm.yml": {
        "models": [{"name": "warm", "columns": _COLUMNS, "versions": [{"v": 1, "defined_in": "warm"}]}],
        "sources": [{"name": "raw", "tables": [{"name": "warm", "columns": _COLUMNS}]}],
        "groups": [{"name": "warm", "owner": {"name": "warm"}}],
    },
}


def remember(cls, method, folder, dump, load):
    """dbt parses and compiles the same Jinja again and again. Macros are also kept on disk, for other processes."""
    original, known = getattr(cls, method), {}

    def from_disk(environment, source, key):
        file = folder / hashlib.sha256(repr(key).encode()).hexdigest()
        if not file.exists():
            content = dump(original(environment, source))
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                draft.write(content)
            os.replace(draft.name, file)
        return load(file.read_bytes())

    def remembered(environment, source, *arguments, **keywords):
        if arguments or keywords or not isinstance(source, str):
            return original(environment, source, *arguments, **keywords)
        settings = (type(environment).__name__, environment.undefined.__module__) if method == "compile" else ()
        if (key := (*settings, source)) not in known:
            known[key] = from_disk(environment, source, key) if _MACRO.match(source) else original(environment, source)
        return known[key]

    setattr(cls, method, remembered)


def remember_valid_properties():
    """dbt validates each node's config several times, and most of it is the same for every node."""
    from jsonschema import Draft7Validator

    original, valid = Draft7Validator.VALIDATORS["properties"], {}

    def properties(validator, schemas, instance, schema):
        for name, value in instance.items() if isinstance(instance, dict) else ():
            if name in schemas and (key := (id(schemas[name]), repr(value))) not in valid:
                if next(original(validator, {name: schemas[name]}, instance, schema), None):
                    return original(validator, schemas, instance, schema)
                valid[key] = schemas[name]  # which keeps its id its own
        return ()

    Draft7Validator.VALIDATORS["properties"] = properties


def prepare_dbt(kept):
    from importlib.metadata import version

    import dbt.cli.main
    import dbt.task.build  # noqa: F401
    import dbt_common.clients.agate_helper  # noqa: F401
    import parsedatetime
    from dbt_common.clients.jinja import MacroFuzzEnvironment
    from dbt_common.tests import enable_test_caching

    enable_test_caching()
    folder = Path(kept, "jinja", "-".join((sys.implementation.cache_tag, version("jinja2"), version("dbt-common"))))
    folder.mkdir(parents=True, exist_ok=True)
    remember(MacroFuzzEnvironment, "compile", folder, marshal.dumps, marshal.loads)
    remember(MacroFuzzEnvironment, "parse", folder, lambda tree: pickle.dumps(tree.set_environment(None)), pickle.loads)
    remember_valid_properties()
    parsedatetime.Constants = cache(parsedatetime.Constants)  # built anew for each query's result
    json.dump = lambda value, file, **options: file.write(json.dumps(value, **options))  # the same text, written in C


def warm_dbt(profile, package):
    """A parse, which connects to nothing, leaves the adapter imported, dbt's schemas built and the macros parsed."""
    from dbt.cli.main import dbtRunner
    from dbt.deprecations import reset_deprecations

    files = {**_SMALL_PROJECT, "profiles.yml": {"warm": {"target": "dev", "outputs": {"dev": profile}}}}
    with tempfile.TemporaryDirectory() as root:
        for folder in ("models", "dbt_packages"):
            Path(root, folder).mkdir()
        Path(root, "dbt_packages", "dbt_odcs").symlink_to(package)
        for name, content in files.items():
            Path(root, name).write_text(json.dumps(content))
        # A fault in the package is left for the test that meets it to report.
        # The static parser would start a pool of threads, which a fork lacks and waits for.
        flags = ["--project-dir", root, "--profiles-dir", root, "--log-level-file", "none", "--no-static-parser"]
        for _ in range(2):  # the second compiles dbt's readers of a saved parse
            dbtRunner().invoke(["parse", *flags])
    reset_deprecations()  # dbt gives each once a process
    sys.stdout.flush()


def prepare_generator():
    import jinja2.ext  # noqa: F401

    from dbt_odcs.cli import cli

    for name in cli.list_commands(None):
        cli.get_command(None, name)


def join_spark():
    """Makes the session that the tests keep running the one that dbt finds. See spark_session.py."""
    from pyspark import SparkContext

    SparkContext._ensure_initialized()
    jvm = SparkContext._jvm
    running = jvm.JavaSparkContext(jvm.org.apache.spark.SparkContext.getOrCreate())
    SparkContext(running.master(), running.appName(), jsc=running)


def die_at(step):
    """Kills this dbt as it is about to send its statement number `step` of those that write or commit."""
    from dbt.adapters.sql import SQLConnectionManager

    original, steps = SQLConnectionManager.add_query, itertools.count(1)

    def add_query(connections, sql, *arguments, **keywords):
        if _WRITES.search(sql) and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)
        return original(connections, sql, *arguments, **keywords)

    SQLConnectionManager.add_query = add_query


def count_into(file):
    """Writes each macro that this dbt calls and each statement that it sends. See costs.py."""
    from dbt.adapters.sql import SQLConnectionManager
    from dbt.clients.jinja import MacroGenerator

    call, send, calls, statements = MacroGenerator.__call__, SQLConnectionManager.add_query, [], []

    def counted_call(generator, *arguments, **keywords):
        if generator.context.get("execute"):
            calls.append(f"{generator.macro.package_name}.{generator.macro.name}")
        return call(generator, *arguments, **keywords)

    def counted_send(connections, sql, *arguments, **keywords):
        statements.append((connections.get_thread_connection().name, sql))
        return send(connections, sql, *arguments, **keywords)

    MacroGenerator.__call__, SQLConnectionManager.add_query = counted_call, counted_send
    atexit.register(lambda: Path(file).write_text(json.dumps({"calls": calls, "statements": statements})))


def serve(package):
    """Returns only in a fork, with the request that it is to run."""
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(int(os.environ["ANSWERS"]), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    warmed = set()
    for request in map(json.loads, requests):
        if (profile := request.pop("profile")) and profile["type"] not in warmed:
            warmed.add(profile["type"])
            warm_dbt(profile, package)
        if not (child := os.fork()):
            answers.close()
            return request
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), file=answers, flush=True)
    leave(0)


def run(program, arguments, cwd, env, stdout, stderr):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    for descriptor, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), descriptor)
    sys.argv = [program, *arguments]
    module, function = ENTRY_POINTS[program]
    # Each line of the log reads the whole environment, as does each error that `dispatch` makes.
    for user in filter(None, map(sys.modules.get, ("dbt_common.exceptions.base", "dbt_common.events.functions"))):
        user.env_secrets = cache(user.env_secrets)
    try:
        if "PYSPARK_GATEWAY_PORT" in env:
            join_spark()
        if "PLATFORM_VERSION" in env:
            sys.modules["dbt.context.base"].dbt_version = env["PLATFORM_VERSION"]
        if "COUNT_INTO" in env:
            count_into(env["COUNT_INTO"])
        if "DIE_AT_STEP" in env:
            die_at(int(env["DIE_AT_STEP"]))
        return getattr(importlib.import_module(module), function)()
    except SystemExit as stop:
        return stop.code
    except BaseException:
        traceback.print_exc()
        return 1


def leave(code):
    atexit._run_exitfuncs()  # where dbt-duckdb closes its database
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code or 0)  # freeing each object would take as long as a small run


def main(program, kept, package):
    gc.disable()  # a fork is short-lived, and a collection would copy every page that it shares with this process
    prepare_dbt(kept) if program == "dbt" else prepare_generator()
    leave(run(program, **serve(package)))


if __name__ == "__main__":
    del sys.path[0]  # the harness's modules must not hide others of the same name
    main(*sys.argv[1:])
