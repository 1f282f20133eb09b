"""A throwaway dbt project that has the package installed."""

import itertools
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb
import yaml

from harness.dbt_process import NO_TELEMETRY, REPOSITORY, run_forked
from harness.environments import environment, program
from harness.programs import require

PUBLIC_CONTRACTS = REPOSITORY.parent / "shared" / "contracts"  # other people's files; tests skip without them


def contract(name, properties, *, version="1.0.0", table=None, **top_level):
    """A contract with one object. `table` adds keys to the object, and other keywords to the contract."""
    return {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": name,
        "version": version,
        "status": "active",
        "team": {"name": "checkout"},
        "schema": [{"name": name, "physicalType": "table", "properties": properties, **(table or {})}],
        **top_level,
    }


def options(**values):
    """The value of `customProperties` that holds these dbt options."""
    return [{"property": "dbt", "value": values}]


@dataclass
class Run:
    code: int
    output: str
    results: list  # of run_results.json

    @property
    def statuses(self):
        """By a test's name, or by a model's name and version, as in `orders.v1`."""
        return {self._name(result): result["status"] for result in self.results}

    def result(self, name):
        return next(result for result in self.results if self._name(result) == name)

    @staticmethod
    def _name(result):
        kind, _, *name = result["unique_id"].split(".")
        return name[0] if kind == "test" else ".".join(name)


class DbtProject:
    def __init__(self, root, warehouse, *, name="shop", settings=None, dbt_executable=None, **config):
        """`dbt_executable` is the dbt of another environment; other keywords go into dbt_project.yml."""
        self.root, self.warehouse, self.dbt_executable = Path(root), warehouse, dbt_executable
        self.config = {"name": name, "version": "1.0.0", "profile": name, **config}
        self.configure(**settings or {})
        self.write("profiles.yml", {name: {"target": "dev", "outputs": {"dev": warehouse.profile}}})
        self.write("packages.yml", {"packages": [{"local": str(REPOSITORY)}]})
        (self.root / "dbt_packages").mkdir(exist_ok=True)
        (self.root / "dbt_packages" / "dbt_odcs").symlink_to(REPOSITORY)  # what `dbt deps` does for a local package

    def configure(self, **settings):
        """Replaces the settings under `vars: dbt_odcs:`."""
        self.write("dbt_project.yml", {**self.config, "vars": {**self.config.get("vars", {}), "dbt_odcs": settings}})

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
        file.write_text(text, encoding="utf-8")

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def odcs(self, *arguments, expect=0):
        done = run_forked("dbt-odcs", arguments, self.root, os.environ)
        assert expect is None or done.returncode == expect, done.stdout + done.stderr
        return done

    def generate(self, *arguments, expect=0):
        return self.odcs("generate", *arguments, expect=expect)

    def dbt(self, *arguments, expect=0, env=None, cold=False):
        """`expect=None` accepts any exit code. `cold` starts dbt as a user does, with nothing warmed or cached."""
        results_file = self.root / "target" / "run_results.json"
        if arguments[0] != "retry":
            results_file.unlink(missing_ok=True)
        env = {
            **os.environ,
            **NO_TELEMETRY,
            "DBT_PROFILES_DIR": str(self.root),
            "DBT_USE_COLORS": "false",
            **getattr(self.warehouse, "env", {}),
            **(env or {}),
        }
        done = self._run_dbt(arguments, env, cold)
        code, output = done.returncode, done.stdout + done.stderr
        assert expect is None or code == expect, output[-6000:]
        return Run(code, output, json.loads(results_file.read_text())["results"] if results_file.exists() else [])

    def _run_dbt(self, arguments, env, cold):
        dbt = Path(self.dbt_executable or Path(sys.executable).with_name("dbt"))
        if cold:
            return subprocess.run([dbt, *arguments], cwd=self.root, env=env, capture_output=True, text=True)
        return run_forked("dbt", arguments, self.root, env, dbt.with_name("python"), self.warehouse.profile)

    @property
    def manifest(self):
        return json.loads(self.read("target/manifest.json"))


class PlatformProject(DbtProject):
    """Run by dbt-core, whose macros see a date in `dbt_version`, as they do on the dbt platform's release tracks."""

    def _run_dbt(self, arguments, env, cold):
        assert not cold, "Only a forked dbt can be given another version"
        return super()._run_dbt(arguments, {**env, "PLATFORM_VERSION": "2027.1.5+0f3a9c1"}, cold)


class V2Project(DbtProject):
    """Run by dbt v2's engine on DuckDB, with no network, where it might look for a driver."""

    def __init__(self, root, warehouse, **keywords):
        super().__init__(root, warehouse, **keywords)
        duckdb.connect().execute(f"attach '{warehouse.path}' (storage_version 'v1.5.0')").close()  # its DuckDB is older

    def dbt(self, *arguments, **keywords):
        """It keeps a test's SQL, and so its records, only in the manifest."""
        run = super().dbt(*arguments, **keywords)
        nodes = self.manifest["nodes"] if run.results else {}
        for result in run.results:
            result["compiled_code"] = nodes.get(result["unique_id"], {}).get("compiled_code")
        return run

    def _run_dbt(self, arguments, env, cold):
        engine = program("dbt-1.12", "dbt-core-experimental-parser")
        command = [require("unshare"), "--map-root-user", "--net", engine, *arguments, "--no-version-check"]
        env = {**env, "LD_LIBRARY_PATH": str(environment("libduckdb") / "lib")}
        if "DIE_AT_STEP" in env:
            return self._kill_at_step([*command, "--log-level", "debug"], env)
        return subprocess.run(command, cwd=self.root, env=env, capture_output=True, text=True)

    def _kill_at_step(self, command, env):
        """Kills it as soon as it has logged that many statements that write."""
        with subprocess.Popen(command, cwd=self.root, env=env, stdout=subprocess.PIPE, text=True) as process:
            writes = (line for line in process.stdout if re.match(r"(?i)\s*(create|insert|delete|alter|drop)\b", line))
            if next(itertools.islice(writes, int(env["DIE_AT_STEP"]) - 1, None), None):
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, "", "")


def records_of(result):
    """The result of each check, as one test leaves them in run_results.json."""
    _, marker, rest = (result.get("compiled_code") or "").partition("-- dbt_odcs_results: ")
    return json.loads(rest.splitlines()[0]) if marker else []


def measurements(run):
    """Every check's result, by test name and clause id."""
    return {
        result["unique_id"].split(".")[2]: {each["clause"]: each for each in records}
        for result in run.results
        if (records := records_of(result))
    }
