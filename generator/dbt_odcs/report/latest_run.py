"""Collects the result records of a run that history did not record, from dbt's artifacts."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

import yaml

from dbt_odcs.model.manifest import Manifest, ManifestNode
from dbt_odcs.report.results import BUILD, Point, Results, ResultStatus, Series, utc

_Record = Mapping[str, Any]  # as the macros write a result
_Outcomes = Mapping[str, Any]  # the table in macros/results/outcomes.sql


def checked_data(run: Mapping[str, Any]) -> bool:
    """`dbt compile`, `dbt docs generate` and `--empty` report success for tests that judged nothing."""
    arguments = run["args"]
    is_partial = arguments.get("empty") or arguments.get("sample")
    return arguments.get("which") in ("build", "test", "run", "retry") and not is_partial


def read_run(
    run: Mapping[str, Any],
    manifest: Manifest,
    clauses_by_test: Mapping[str, Sequence[str]],
    files_of: Callable[[ManifestNode], list[str]],
) -> Results:
    """`files_of` gives what is in target/run for a model: one text, or one for each batch."""
    at, results = utc(run["metadata"]["generated_at"]), Results()
    if not (macro := manifest.raw.get("macros", {}).get("macro.dbt_odcs._outcomes")):
        return results
    outcomes = yaml.safe_load(macro["macro_sql"].partition("{% raw %}")[2].partition("{% endraw %}")[0])
    found: dict[tuple[str, str], list[_Record]] = {}
    for result in run["results"]:
        node = manifest.nodes.get(result["unique_id"])
        if node and node.kind == "model" and _facts(node):
            left = filter(None, (_comment("gate", text) for text in files_of(node)))
            audits = [audit for audit in left if audit["invocation_id"] == run["metadata"]["invocation_id"]]
            subject, records = node, _of_build(node, result, audits, outcomes)
        elif node and node.kind == "test" and result["status"] != "skipped" and (tested := _tested(node, manifest)):
            subject, records = tested, [*_of_test(node, result, clauses_by_test.get(node.name, ()), outcomes)]
        else:
            continue
        for record in records:
            found.setdefault((subject.unique_id, record["clause"]), []).append(record)
    for (node_id, clause), several in found.items():
        version = _facts(manifest.nodes[node_id]).get("version")
        results.by_node.setdefault(node_id, {})[clause] = _series(several, at, version)
    return results


def _series(records: Sequence[_Record], at: datetime, version: str | None) -> Series:
    """Of one clause, from its test and from the gate for each batch. The tests' record wins, as it does in history."""

    def rank(record: _Record) -> tuple[bool, int, bool, bool]:
        is_final = record.get("stage") != "gate" or record.get("held") or record.get("tolerated")
        return not is_final, ResultStatus(record["status"]).rank, record.get("stage") == "blocked", "stage" in record

    last = min(records, key=rank)
    held = sum(record.get("held") or 0 for record in records if record.get("stage") == "gate")
    stage = last.get("stage", "test")
    point = Point(at, ResultStatus(last["status"]), last.get("measured"), last.get("limit_value"), stage, held)
    return Series((point,), last.get("unit"), last.get("limit"), last.get("message"), version, last.get("tolerated"))


def _comment(name: str, sql: str) -> Any:
    found = re.search(rf"(?m)^-- dbt_odcs_{name}: (.*)$", sql)
    return json.loads(found[1]) if found else None


def _facts(node: ManifestNode) -> Mapping[str, Any]:
    return (node.raw["config"].get("meta") or node.raw.get("meta") or {}).get("odcs") or {}


def _tested(test: ManifestNode, manifest: Manifest) -> ManifestNode | None:
    if attached := test.raw.get("attached_node"):
        return manifest.nodes.get(attached)
    call = str((test.raw.get("test_metadata") or {}).get("kwargs", {}).get("model"))
    parents = filter(None, map(manifest.nodes.get, test.depends_on))
    return next((node for node in parents if f"source('{node.raw.get('source_name')}', '{node.name}')" in call), None)


def _of_test(test: ManifestNode, result: _Record, clauses: Sequence[str], outcomes: _Outcomes) -> Iterator[_Record]:
    status, count, custom = result["status"], result["failures"], _facts(test).get("clause")
    # dbt v2 keeps a test's SQL only in the manifest.
    if records := _comment("results", result.get("compiled_code", test.raw.get("compiled_code")) or ""):
        for record in records:
            yield {**record, "status": "warn"} if (status, record["status"]) == ("warn", "fail") else record
    elif status == "error" or custom:
        wording = outcomes["tests"]["error" if status == "error" else "one" if count == 1 else "many"]
        message = None if status == "pass" else wording.format(name=test.name, count=count)
        for clause in [custom] if custom else clauses:
            yield {"clause": clause, "status": status, "measured": count, "unit": "rows", "message": message}


def _of_build(model: ManifestNode, result: _Record, audits: Sequence[_Record], outcomes: _Outcomes) -> list[_Record]:
    status, is_blocked = result["status"], any(audit["stage"] == "blocked" for audit in audits)
    is_unexplained = status == "error" and not is_blocked
    refusals = list(_refusals(model, result["message"] or "", outcomes)) if is_unexplained else []
    if any(refusal["published"] for refusal in refusals):
        status = "published"
    elif is_blocked or refusals:
        status = "partly blocked" if status == "partial success" else "blocked"
    build = {"clause": BUILD, **outcomes["builds"].get(status, outcomes["builds"]["error"])}
    return [
        *({**record, "stage": audit["stage"]} for audit in audits for record in audit["results"]),
        *({**record, "stage": "blocked" if status == "blocked" else "build"} for record in (*refusals, build)),
    ]


def _refusals(model: ManifestNode, message: str, outcomes: _Outcomes) -> Iterator[_Record]:
    names = {name.lower(): name for name in model.raw.get("columns", {})}
    constraints = [constraint["type"] for constraint in model.raw.get("constraints", ())]
    for refusal in outcomes["refusals"]:
        for name in (name for pattern in refusal["patterns"] for name in re.findall(f"(?im){pattern}", message)):
            column = names.get(name.strip().lower())
            if column or refusal.get("any_column") or refusal.get("constraint") in constraints:
                texts = {key: refusal[key].format(column=column or name) for key in ("clause", "message")}
                yield {**texts, "status": "fail", "published": refusal.get("published")}
