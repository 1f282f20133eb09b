"""The three ways to check the workload, each as a dbt project of its own."""

import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import NamedTuple

import yaml

from harness.dbt_process import NO_TELEMETRY
from harness.environments import environment, program
from harness.programs import require
from harness.project import DbtProject, V2Project

_BIN = Path(sys.executable).parent
# A process starts with its parent's peak memory, so a small one stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(code)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the command's own process


def measure(command, cwd, **variables):
    """A command that fails would be fast for the wrong reason, so it stops the benchmark."""
    env = {**os.environ, **NO_TELEMETRY, "DBT_PROFILES_DIR": str(cwd), **variables}
    launcher = [sys.executable, "-S", "-c", _LAUNCHER]
    done = subprocess.run([*launcher, *command], cwd=cwd, env=env, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr[-3000:]}")
    return Cost(*map(float, done.stdout.split()))


def medians(runs, subjects, seconds_of):
    """The subjects take turns."""
    rounds = [[seconds_of(subject) for subject in subjects] for _ in range(runs)]
    return [median(column) for column in zip(*rounds, strict=True)]


def print_ratio(label, ours, other):
    print(f"| {label} | {ours:.2f} s | | {other:.2f} s | | {ours / other:.2f} |", flush=True)


class Contender:
    """`name` is ours, peer or floor."""

    def __init__(self, name, root, warehouse, workload, models, on_v2=False):
        self.name, self.root, self.on_v2 = name, root, on_v2
        self.project = (V2Project if on_v2 else DbtProject)(root, warehouse, models={"+materialized": "table"})
        if name != "ours":
            (root / "packages.yml").unlink()
            (root / "dbt_packages" / "dbt_odcs").unlink()
        for index in range(models):
            model, table = f"table_{index}", workload.variant(index)
            self.project.write(f"models/{model}.sql", table.model())
            if name == "floor":
                self.project.write(f"tests/{model}_checks.sql", table.hand_written_test(model))
            else:
                plain = json.loads(json.dumps(table.contract(model, warehouse.name)))  # no YAML aliases
                self.project.write(
                    f"contracts/{model}.odcs.yaml", yaml.dump(plain, Dumper=yaml.CSafeDumper, sort_keys=False)
                )

    def generate(self):
        """From scratch, each time."""
        if self.name == "floor":
            return None
        for file in (self.root / "models").glob("*.yml"):
            file.unlink()
        shutil.rmtree(self.root / "tests", ignore_errors=True)
        if self.name == "ours":
            return measure([_BIN / "generate-dbt"], self.root)
        return measure([program("datacontract-cli", "datacontract"), "dbt", "sync"], self.root)

    def copy_model_contracts(self, ours):
        """Copies the generated YAML, without the tests and hooks that need the package."""
        for file in (ours.root / "models").glob("*.yml"):
            document = yaml.safe_load(file.read_text())
            for model in document.get("models", []):
                del model["data_tests"], model["config"]["pre_hook"]
            self.project.write(f"models/{file.name}", document)

    def build(self, cold=False):
        if cold:
            shutil.rmtree(self.root / "target", ignore_errors=True)
        return self.dbt("build")

    def dbt(self, *arguments):
        if not self.on_v2:
            return measure([_BIN / "dbt", *arguments], self.root)
        offline = [require("unshare"), "--map-root-user", "--net"]
        command = [*offline, program("dbt-1.12", "dbt-core-experimental-parser"), *arguments, "--no-version-check"]
        return measure(command, self.root, LD_LIBRARY_PATH=str(environment("libduckdb") / "lib"))

    def rebuild_as(self, materialized, on_violation):
        """An incremental run replaces a thousand rows."""
        self.project.config["models"] = {"+materialized": materialized, "+unique_key": "id"}
        self.project.configure(on_violation=on_violation)
        model = self.project.read("models/table_0.sql")
        self.project.write("models/table_0.sql", model + "{% if is_incremental() %} where n <= 1000 {% endif %}")
        self.generate()
        measure([_BIN / "dbt", "run"], self.root)

    def longest_read(self):
        """Of a second connection that reads one row again and again during `dbt run`."""
        longest = 0
        with ThreadPoolExecutor() as pool, closing(self.project.warehouse.connect()) as connection:
            run = pool.submit(measure, [_BIN / "dbt", "run"], self.root)
            while not run.done():
                start = time.perf_counter()
                connection.cursor().execute("select id from main.table_0 limit 1")
                longest = max(longest, time.perf_counter() - start)
                time.sleep(0.01)
        return run.result()._replace(seconds=longest)

    def test(self):
        """The time is dbt's own for running the tests, without start-up and parsing."""
        cost = self.dbt("test")
        return cost._replace(seconds=json.loads(self.project.read("target/run_results.json"))["elapsed_time"])
