"""Counts what a dbt command costs in macro calls and statements. Unlike times, these are the same on every run."""

import json
import re
from collections import Counter
from dataclasses import dataclass

from harness.project import Run

_TRANSACTION = re.compile(r"(?i)\s*(begin|commit|rollback)\s*;?\s*")
_QUERY_COMMENT = re.compile(r'/\* \{"app": "dbt".*?\*/')
_NODES = ("model.", "test.", "seed.", "snapshot.")


@dataclass
class Costs:
    run: Run
    calls: Counter  # of this package's macros, by name, after parsing
    statements: list  # that models and tests sent, without begin and commit
    other_statements: list  # dbt's own listing of schemas, and the on-run-end hooks

    @property
    def scans(self):
        """The statements that measure checks."""
        return [sql for sql in self.statements if re.search(r" as m1\b", sql)]


def costs_of(project, *arguments, threads=1, **keywords):
    """Runs `project.dbt(*arguments)` on dbt-core. With one thread, no two tests race for what they could share."""
    file = project.root / "costs.json"
    run = project.dbt(*arguments, "--threads", str(threads), env={"COUNT_INTO": str(file)}, **keywords)
    counted = json.loads(file.read_text())
    plain = ((sender, " ".join(_QUERY_COMMENT.sub("", sql).split())) for sender, sql in counted["statements"])
    sent = [(sender, sql) for sender, sql in plain if not _TRANSACTION.fullmatch(sql)]
    return Costs(
        run,
        Counter(name.removeprefix("dbt_odcs.") for name in counted["calls"] if name.startswith("dbt_odcs.")),
        [sql for sender, sql in sent if sender.startswith(_NODES)],
        [sql for sender, sql in sent if not sender.startswith(_NODES)],
    )
