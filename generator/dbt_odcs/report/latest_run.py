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
from dbt_odcs.report.macros import Macros
from dbt_odcs.report.results import Results, Verdict, result_of, utc

_Json = Mapping[str, Any]
_FilesOf = Callable[[ManifestNode], list[str]]


class Artifacts:
    """What dbt left in one target folder."""

    def __init__(self, package: Path, manifest: Manifest, variables: _Json, files_of: _FilesOf) -> None:
        """`variables` are the project's. `files_of` gives the SQL that dbt left for a node, or each of its batches."""
        self.manifest, self.files_of = manifest, files_of
        nodes = {id_: node for id_, node in manifest.raw["nodes"].items() if "config" in node}  # v2's hooks have none
        self.target = {"name": ""}
        self.macros = Macros(
            package,
            {
                "graph": {"nodes": nodes, "sources": manifest.raw.get("sources", {})},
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
        earlier = [] if results.has_history or not (run or freshness) else self._earlier(results, run, entries)
        self.target["name"] = results.settings_target or results.target or ""
        if freshness:
            ran = [self._dbt_result(each) for each in freshness["results"]]
            self._add(results, utc(freshness["metadata"]["generated_at"]), ran, [])
        if run:
            ran = [self._dbt_result(each) for each in run["results"]]
            self._add(results, utc(run["metadata"]["generated_at"]), ran, entries)
        for entry in earlier:
            blocked = [{"unique_id": entry["subject"]["id"], "status": "error"}] * (entry["stage"] == "blocked")
            # Only a retry vouches for what passed: after another command, an unseen run may have changed the table.
            only_failures = not (run and _is_retry(run))
            self._add(results, utc(entry["run"]["at"]), [*map(self._dbt_result, blocked)], [entry], only_failures)
        results.set_aging(self.macros._aging_clauses([*results.by_node]))

    def _add(
        self, results: Results, at: datetime, ran: Sequence[_Json], entries: list[_Json], only_failures: bool = False
    ) -> None:
        for row in self.macros._rows_of_run(ran, entries, {}):
            result, known = result_of(row, at), results.by_node.get(row["node_id"], {}).get(row["clause"], ())
            ends_breach = bool(known) and known[-1].at < at  # one that `dbt source freshness` found before
            if not only_failures or result.verdict is Verdict.FAIL or ends_breach:
                results.add(row["node_id"], row["clause"], [result])

    def _dbt_result(self, result: _Json) -> _Json:
        """As a hook gets it, with its node."""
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

    def _earlier(self, results: Results, run: _Json | None, entries: Sequence[_Json]) -> list[_Json]:
        """The entries of this target's earlier runs. A node's file keeps them until dbt comes to that node again."""
        left: list[_Json] = []
        for node in self.manifest.nodes.values():
            if node.kind == "test" and node.raw["config"].get("enabled", True) and self.macros._is_our_test(node.raw):
                left += (entry for sql in self.files_of(node) for entry in self._of_test(node, sql))
            elif node.kind == "model":
                left += sorted((each for each in self._of_gate(node) if each["stage"] == "blocked"), key=_time)[-1:]
        invocation = run and run["metadata"]["invocation_id"]
        left = [each for each in left if each["run"]["id"] != invocation and not each["run"].get("is_sample")]
        targets = [each["run"]["target"] for each in entries]
        if not targets and left and (run is None or _is_retry(run)):
            targets = [max(left, key=_time)["run"]["target"]]
        results.given_target = run["args"].get("target") if run else None
        results.target = targets[0][0] if targets else results.given_target
        return [each for each in left if each["run"]["target"] in targets[:1]]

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


def _is_retry(run: _Json) -> bool:
    return run["args"]["which"] == "retry" or "retry" in run["args"].get("invocation_command", "").split()


def _time(entry: _Json) -> datetime:
    return utc(entry["run"]["at"])


def _comment(name: str, sql: str) -> Any:
    found = re.search(rf"(?m)^-- dbt_odcs_{name}: (.*)$", sql)
    return json.loads(found[1]) if found else None
