"""Collects the results of runs that history did not record, from dbt's artifacts.

This module only finds the records that the gate and the tests left. The macro `_rows_of_run` turns them into results.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from dbt_odcs.model.manifest import Manifest, ManifestNode
from dbt_odcs.report.macros import Macros, graph_of
from dbt_odcs.report.results import QUARANTINE, Results, result_of, utc

_Json = Mapping[str, Any]
_FilesOf = Callable[[ManifestNode], list[str]]


class Artifacts:
    """What dbt left in one target folder."""

    def __init__(self, package: Path, manifest: Manifest, variables: _Json, files_of: _FilesOf) -> None:
        """`variables` are the project's. `files_of` gives the SQL that dbt left for a node, or each of its batches."""
        self.manifest, self.files_of = manifest, files_of
        self.target = {"name": ""}
        self.macros = Macros(
            package,
            {
                "graph": graph_of(manifest),
                "var": lambda name, default=None: variables.get(name, default),
                "target": self.target,
                "invocation_id": "",
                "dbt_version": manifest.raw["metadata"].get("dbt_version", ""),
            },
            _project_settings=dict,
        )

    def add_results(self, results: Results, run: _Json | None, freshness: _Json | None) -> None:
        """`run` is run_results.json and `freshness` is sources.json, where history has not recorded them."""
        arguments = run["args"] if run else {}
        if not self.macros._judges_data(arguments.get("which"), arguments.get("empty") or arguments.get("sample")):
            run = None
        entries = [*self._entries_of(run)] if run else []
        left = [] if results.has_history or not (run or freshness) else self._left_by_earlier_runs(run)
        earlier = [] if results.has_history else _of_same_target(results, run, entries, left)
        self.target["name"] = results.settings_target or results.target or ""
        if freshness:
            at = utc(freshness["metadata"]["generated_at"])
            later = (each for each in left if _time(each) > at)
            tested_since = {(each["subject"]["id"], record["clause"]) for each in later for record in each["results"]}
            rows = self._rows(freshness["results"], [])
            _add(results, at, [row for row in rows if (row["node_id"], row["clause"]) not in tested_since])
        if run:
            _add(results, utc(run["metadata"]["generated_at"]), self._rows(run["results"], entries))
        # Earlier passes count only after a retry. After any other command, a run that we did not see may have changed
        # the table.
        keeps_all = bool(run and _is_retry(run))
        for entry in earlier:
            blocked = [{"unique_id": entry["subject"]["id"], "status": "error"}] * (entry["stage"] == "blocked")
            rows = self._rows(blocked, [entry])
            _add(
                results,
                _time(entry),
                [row for row in rows if keeps_all or row["status"] == "fail" or row["clause"] == QUARANTINE],
            )
        results.set_aging(self.macros._aging_clauses([*results.by_node]))

    def _rows(self, ran: Sequence[_Json], entries: list[_Json]) -> list[_Json]:
        return list(self.macros._rows_of_run([*map(self._dbt_result, ran)], entries, {}))

    def _dbt_result(self, result: _Json) -> _Json:
        """Converts a result to the form that a hook gets, with its node."""
        node_id, raw = result["unique_id"], self.manifest.raw
        found = (raw[kind][node_id] for kind in ("nodes", "sources", "unit_tests") if node_id in raw.get(kind, ()))
        return {**result, "node": next(found, {"unique_id": node_id, "depends_on": {"nodes": []}})}

    def _entries_of(self, run: _Json) -> Iterator[_Json]:
        for result in run["results"]:
            node = self.manifest.nodes.get(result["unique_id"])
            if node and node.kind == "test" and result["status"] != "skipped":
                # dbt v2 keeps a test's SQL only in the manifest.
                yield from self._of_test(node, result.get("compiled_code") or node.raw.get("compiled_code") or "")
            elif node and node.kind == "model":
                yield from (
                    each for each in self._of_gate(node) if each["run"]["id"] == run["metadata"]["invocation_id"]
                )

    def _left_by_earlier_runs(self, run: _Json | None) -> list[_Json]:
        """A test's file, and a gated model's, keep their records until dbt comes to that node again."""
        left: list[_Json] = []
        for node in self.manifest.nodes.values():
            if node.kind == "test" and node.raw["config"].get("enabled", True) and self.macros._is_our_test(node.raw):
                left += (entry for sql in self.files_of(node) for entry in self._of_test(node, sql))
            elif node.kind == "model":
                # The file of a batch outlasts later builds, so its count of held rows may be old.
                has_batches = node.raw.get("config", {}).get("incremental_strategy") == "microbatch"
                audits = (each for each in self._of_gate(node) if each["stage"] == "blocked" or not has_batches)
                left += sorted(audits, key=_time)[-1:]
        invocation = run and run["metadata"]["invocation_id"]
        return [each for each in left if each["run"]["id"] != invocation and not each["run"].get("is_sample")]

    def _of_test(self, test: ManifestNode, sql: str) -> Iterator[_Json]:
        if (records := _comment("results", sql)) and (run := _comment("run", sql)):
            entry = self.macros._outcome(self.macros._tested_node(test.raw), records, "test")
            only_warns = str(test.raw["config"].get("severity")).lower() == "warn"
            yield {**entry, "only_warns": only_warns, "run": run, "hashes": run.get("hashes")}

    def _of_gate(self, model: ManifestNode) -> Iterator[_Json]:
        for sql in self.files_of(model) if self.macros._facts(model.raw) else ():
            if (audit := _comment("gate", sql)) and (run := audit.get("run")):
                entry = self.macros._outcome(model.raw, audit["results"], audit["stage"])
                yield {**entry, "run": run, "hashes": run.get("hashes")}


def _of_same_target(results: Results, run: _Json | None, entries: Sequence[_Json], left: list[_Json]) -> list[_Json]:
    """Notes the target of the last run, and gives those of `left` that it shares."""
    targets = [each["run"]["target"] for each in entries]
    results.given_target = run["args"].get("target") if run else None
    if not targets:  # the run checked no contract, so the newest records stand
        newest = (each["run"]["target"] for each in sorted(left, key=_time, reverse=True))
        targets = [each for each in newest if results.given_target in (None, each[0])]
    results.target = targets[0][0] if targets else results.given_target
    return [each for each in left if each["run"]["target"] in targets[:1]]


def _add(results: Results, at: datetime, rows: Sequence[_Json]) -> None:
    for row in rows:
        results.add(row["node_id"], row["clause"], [result_of(row, at)])


def _is_retry(run: _Json) -> bool:
    return run["args"]["which"] == "retry" or "retry" in run["args"].get("invocation_command", "").split()


def _time(entry: _Json) -> datetime:
    return utc(entry["run"]["at"])


def _comment(name: str, sql: str) -> Any:
    found = re.search(rf"(?m)^-- dbt_odcs_{name}: (.*)$", sql)
    return json.loads(found[1]) if found else None
