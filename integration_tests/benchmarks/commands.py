"""`lint` and `diff` beside `generate-dbt`, on the same contracts."""

import sys
from statistics import median

from benchmarks.contenders import measure, print_ratio
from benchmarks.workload import Workload

_ODCS = (sys.executable, "-m", "dbt_odcs")
_GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com")


def commands(bench):
    """`diff` finds a new description in one contract of ten."""
    for count in (30, 300):
        (ours,) = bench.contenders("duckdb", Workload(1), count, ("ours",), generate=False)
        generating = median(ours.generate().seconds for _ in range(bench.runs))
        for arguments in (["init", "-qb", "main"], ["add", "contracts", "models", "*.yml"], ["commit", "-qm", "Start"]):
            measure([*_GIT, *arguments], ours.root)
        for name in (f"contracts/table_{index}.odcs.yaml" for index in range(0, count, 10)):
            edited = ours.project.read(name).replace("version: 1.0.0", "version: 1.0.1")
            ours.project.write(name, edited.replace("primaryKey: true", "primaryKey: true\n    description: The key."))
        ours.generate()
        for arguments in (["lint"], ["diff", "--against", "main"]):
            seconds = median(measure([*_ODCS, *arguments], ours.root).seconds for _ in range(bench.runs))
            print_ratio(f"`{arguments[0]}`, {count} contracts, against generating them", seconds, generating)
