"""What the gate costs, beside the same build without it. Each time is dbt's own, without start-up and parsing."""

import json
import re
import tempfile
from pathlib import Path

from benchmarks.contenders import Contender, medians, print_ratio
from benchmarks.workload import Workload
from harness.project import options
from harness.warehouses import DuckDB, Postgres

BATCH = 10_000
NEXT_BATCH = f"""{{% if is_incremental() %}}
  {{% set last = run_query('select max(id) from ' ~ this).rows[0][0] if execute else 0 %}}
  generate_series({{{{ last + 1 }}}}, {{{{ last + {BATCH} }}}})
{{% else %}} \\g<0> {{% endif %}}"""

BY_DAY = "{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='day0_0') }}"


class Build:
    """One model of the usual workload. With no `chosen` options it has no contract and no test."""

    def __init__(self, bench, adapter, rows, *, incremental=False, by_day=False, spoilt=False, **chosen):
        root, workload = tempfile.mkdtemp(dir=bench.folder), Workload(rows)
        warehouse = DuckDB(root) if adapter == "duckdb" else Postgres(bench.port)
        self.contender = Contender("ours" if chosen else "plain", Path(root), warehouse, workload, models=0)
        select, project = workload.model(), self.contender.project
        if spoilt:
            select = select.replace("n % 9973", "case when n % 100 = 0 then -1 else n % 9973 end")
        if incremental:
            select = "{{ config(materialized='incremental') }}" + re.sub(r"generate_series\(.*?\)", NEXT_BATCH, select)
        if by_day:
            select = BY_DAY + select.replace("date '2024-01-01'", "date '2024-01-01' + n % 10")
        project.write("models/table_0.sql", select)
        if chosen:
            document = {**workload.contract("table_0", adapter), "customProperties": options(**chosen)}
            project.write("contracts/table_0.yaml", json.dumps(document))
            self.contender.generate()
        self.seconds()

    def seconds(self):
        self.contender.build()
        return json.loads(self.contender.project.read("target/run_results.json"))["elapsed_time"]


def _medians(bench, *builds):
    return medians(bench.runs, builds, Build.seconds)


def batches(bench):
    """The cost of checking is the time above the same build with no contract."""
    for adapter, small, large in (("duckdb", 1_000_000, 10_000_000), ("postgres", 100_000, 1_000_000)):
        builds = [
            Build(bench, adapter, rows, incremental=True, **chosen)
            for rows in (small, large)
            for chosen in ({"on_violation": "block", "scope": "batch"}, {})
        ]
        few, few_plain, many, many_plain = _medians(bench, *builds)
        print_ratio(f"{BATCH:,} new rows on {large:,}, {adapter}, against no contract", many, many_plain)
        print_ratio(
            f"Checking them, {adapter}: {large:,} old rows against {small:,}", many - many_plain, few - few_plain
        )


def tables(bench):
    for adapter in ("postgres", "duckdb"):
        tested, gated, held = _medians(
            bench,
            Build(bench, adapter, 1_000_000, on_violation="fail"),
            Build(bench, adapter, 1_000_000, on_violation="block"),
            Build(bench, adapter, 1_000_000, on_violation="quarantine", spoilt=True),
        )
        print_ratio(f"A gated table of 1,000,000 rows, {adapter}, against tests and no gate", gated, tested)
        print_ratio(f"Quarantining 1% of it, {adapter}, against the gate's good build", held, gated)


def days(bench):
    """Each build replaces all ten days."""
    held, plain = _medians(
        bench,
        Build(bench, "postgres", 100_000, by_day=True, spoilt=True, on_violation="quarantine"),
        Build(bench, "postgres", 100_000, by_day=True, spoilt=True),
    )
    print_ratio("`delete+insert` of 100,000 rows by day, 1% held, postgres, against no contract", held, plain)
