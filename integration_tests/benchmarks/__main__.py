"""Prints a Markdown table of medians. Name scenarios to run only those: `python -m benchmarks generate`."""

import argparse
import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from statistics import median

from benchmarks import check, commands, gate
from benchmarks.contenders import Contender, Cost, medians, print_ratio
from benchmarks.history import history
from benchmarks.workload import RuleWorkload, Workload, write_chain, write_enum, write_large_project
from harness.warehouses import DuckDB, Postgres, postgres_binaries, postgres_server

EVERYONE = ("ours", "peer", "floor")


class Bench:
    def __init__(self, running, runs, with_peer):
        self.running, self.runs, self.with_peer = running, runs, with_peer
        self.folder = running.enter_context(tempfile.TemporaryDirectory(prefix="dbt-odcs-bench-"))

    @cached_property
    def port(self):
        """Of a Postgres server, which starts when a scenario first needs it."""
        binaries = postgres_binaries() or parser.error("this scenario needs PostgreSQL's server binaries")
        return self.running.enter_context(postgres_server(binaries))

    def contenders(self, adapter, workload, models=1, names=EVERYONE, generate=True, on_v2=False):
        made = []
        for name in (name for name in names if name != "peer" or self.with_peer):
            root = Path(tempfile.mkdtemp(dir=self.folder))
            warehouse = DuckDB(root) if adapter == "duckdb" else Postgres(self.port)
            made.append(Contender(name, root, warehouse, workload, models, on_v2))
            if generate:
                made[-1].generate()
        return made

    def compare(self, label, contenders, action):
        """Contenders take turns, so that a noisy minute costs them all alike."""
        rounds = [[action(contender) for contender in contenders] for _ in range(self.runs)]
        costs = {
            contender.name: Cost(median(cost.seconds for cost in column), max(cost.megabytes for cost in column))
            for contender, column in zip(contenders, zip(*rounds, strict=True), strict=True)
        }
        ours = costs["ours"].seconds
        cells = [
            f"{costs[name].seconds:.2f} s, {costs[name].megabytes:.0f} MB" if name in costs else "" for name in EVERYONE
        ]
        cells.append(f"{costs['peer'].seconds / ours:.2f}" if "peer" in costs else "")
        cells.append(f"{ours / costs['floor'].seconds:.2f}" if "floor" in costs else "")
        print(f"| {label} | {' | '.join(cells)} |", flush=True)

    def _big_table(self, adapter, rows, with_builds=True):
        contenders = self.contenders(adapter, Workload(rows))
        for contender in contenders:
            contender.build()  # fills dbt's parse cache
        if with_builds:
            self.compare(f"Whole `dbt build`, {rows:,} rows, {adapter}", contenders, Contender.build)
        for contender in contenders if adapter == "postgres" else ():
            contender.project.warehouse.sql("vacuum analyze")  # or autovacuum would run during someone's turn
        self.compare(f"`dbt test` execution, {rows:,} rows, {adapter}", contenders, Contender.test)

    def postgres(self):
        self._big_table("postgres", 1_000_000)

    def duckdb(self):
        self._big_table("duckdb", 10_000_000)

    def cold(self):
        contenders = self.contenders("duckdb", Workload(1_000), models=40)
        self.compare("Cold `dbt build`, 40 models, duckdb", contenders, lambda contender: contender.build(cold=True))

    def layers(self):
        """Where the time of `cold` goes. Each step adds one thing to the floor."""
        ours, floor = self.contenders("duckdb", Workload(1_000), 40, ("ours", "floor"))
        enforced, installed = self.contenders("duckdb", Workload(1_000), 40, ("floor", "floor"))
        for contender in (enforced, installed):
            contender.copy_model_contracts(ours)
        installed.project.write("packages.yml", ours.project.read("packages.yml"))
        (installed.root / "dbt_packages/dbt_odcs").symlink_to((ours.root / "dbt_packages/dbt_odcs").resolve())
        steps = {"The floor": floor, "Model contracts": enforced, "The package": installed, "Its tests": ours}
        times = medians(self.runs, steps.values(), lambda contender: contender.build(cold=True).seconds)
        for label, seconds in zip(steps, times, strict=True):
            print_ratio(label, seconds, times[0])

    def scan(self):
        """The `dbt test` of `duckdb`, without its slow builds."""
        self._big_table("duckdb", 10_000_000, with_builds=False)

    def rules(self):
        contenders = self.contenders("postgres", RuleWorkload(1_000_000))
        for contender in contenders:
            contender.dbt("run")
            contender.project.warehouse.sql("vacuum analyze")
        self.compare("`dbt test` execution, 30 row rules, 1,000,000 rows, postgres", contenders, Contender.test)

    def v2(self):
        contenders = self.contenders("duckdb", Workload(1_000), 40, ("ours", "floor"), on_v2=True)
        self.compare("Cold `dbt build`, 40 models, dbt v2", contenders, lambda contender: contender.build(cold=True))

    def large(self):
        """The floor has the same models and no package."""
        contenders = self.contenders("duckdb", None, models=0, names=("ours", "floor"), generate=False)
        for contender in contenders:
            write_large_project(contender.project, has_contracts=contender.name == "ours")
            contender.generate()
            contender.dbt("build", "--select", "model_0", *(["dbt_odcs"] if contender.name == "ours" else []))
        label = "Building one model of 1,000, of which 300 are gated, with history"
        self.compare(label, contenders, lambda contender: contender.dbt("build", "--select", "model_0"))

    def generate(self):
        for count, names in ((20, ("ours", "peer")), (100, ("ours",)), (1_000, ("ours",))):
            contenders = self.contenders("duckdb", Workload(1), count, names, generate=False)
            self.compare(f"Generate {count:,} contracts", contenders, Contender.generate)

    def shapes(self):
        for label, shape, sizes in (
            ("values in an enum", write_enum, (1_000, 10_000)),
            ("chained, gated contracts", write_chain, (100, 1_000)),
        ):
            for size in sizes:
                contenders = self.contenders("duckdb", None, models=0, names=("ours",), generate=False)
                shape(contenders[0].project, size)
                self.compare(f"Generate {size:,} {label}", contenders, Contender.generate)

    def growth(self):
        for adapter, rows in (("duckdb", 500_000), ("postgres", 100_000)):
            for shape in ((rows, 25), (rows * 10, 25), (rows, 250), (1_000, 1_000)):
                contenders = self.contenders(adapter, Workload(*shape), names=("ours",))
                contenders[0].build()
                label = f"`dbt test` execution, {shape[0]:,} rows, {shape[1]:,} columns, {adapter}"
                self.compare(label, contenders, Contender.test)

    batches, tables, days, history = gate.batches, gate.tables, gate.days, history
    files, commands = check.files, commands.commands

    def readers(self):
        for materialized, on_violation in (("table", "fail"), ("table", "block"), ("incremental", "block")):
            contenders = self.contenders("postgres", Workload(1_000_000), names=("ours",), generate=False)
            contenders[0].rebuild_as(materialized, on_violation)
            label = f"A reader's longest wait, 1,000,000 rows, postgres, {materialized}, `{on_violation}`"
            self.compare(label, contenders, Contender.longest_read)


SCENARIOS = (
    "postgres",
    "duckdb",
    "cold",
    "layers",
    "v2",
    "large",
    "rules",
    "generate",
    "commands",
    "shapes",
    "growth",
    "batches",
    "tables",
    "days",
    "readers",
    "history",
    "files",
)
PARTS = ("scan",)  # of a scenario, to be run alone

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=", ".join(SCENARIOS + PARTS))
parser.add_argument("--runs", type=int, default=3)
parser.add_argument("--no-peer", action="store_true", help="leave out datacontract-cli, which takes most of the time")
arguments = parser.parse_args()
if unknown := {*arguments.scenarios} - {*SCENARIOS, *PARTS}:
    parser.error(f"there is no scenario {unknown.pop()}")
with ExitStack() as running:
    bench = Bench(running, arguments.runs, with_peer=not arguments.no_peer)
    print("| Work | dbt-odcs | Peer | Floor | Peer / ours | Ours / floor |\n|---|---|---|---|---|---|")
    for scenario in arguments.scenarios or SCENARIOS:
        getattr(bench, scenario)()
