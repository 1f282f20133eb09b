"""Reads verdicts out of run_results.json. With history on, macros/results/rows.sql draws the same ones."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dbt_odcs.model.manifest import Manifest, ManifestNode
from dbt_odcs.report.results import BUILD, Point, Results, Series, Verdict, utc

_Found = dict[str, Any]  # as the macros write a result
_COMMENT = re.compile(r"^-- dbt_odcs_results: (.*)$", re.MULTILINE)
_NULL = re.compile(
    r'NOT NULL constraint failed: [^.\n]*\."?(.+?)"?$|null value in column "(.+?)" '
    r'|NULL value not allowed for NOT NULL column: (.+?)(?:",|$)',
    re.IGNORECASE | re.MULTILINE,
)
_KEY = re.compile(r'(?i)violates (unique|primary key) constraint( "[^"]*_pkey\d*"|\.)|PRIMARY KEY or UNIQUE constraint')
_MISMATCH = re.compile(r"\| (.+?) +\|.*\| (data type mismatch|missing in definition|missing in contract) +\|")


def checked_data(run: Mapping[str, Any]) -> bool:
    """`dbt compile`, `dbt docs generate` and `--empty` report success for tests that judged nothing."""
    arguments = run["args"]
    is_partial = arguments.get("empty") or arguments.get("sample")
    return arguments.get("which") in ("build", "test", "run", "retry") and not is_partial


def read_run(run: Mapping[str, Any], manifest: Manifest, clauses_by_test: Mapping[str, Sequence[str]]) -> Results:
    at, results = utc(run["metadata"]["generated_at"]), Results()
    for result in run["results"]:
        node = manifest.nodes.get(result["unique_id"])
        if node and node.kind == "model":
            subject, findings = node, list(_of_build(node, result))
        elif node and node.kind == "test" and result["status"] != "skipped" and (tested := _tested(node, manifest)):
            subject, findings = tested, list(_of_test(node, result, clauses_by_test.get(node.name, ())))
        else:
            continue
        for found in findings:
            blocked = node is subject and result["status"] == "error"
            point = Point(at, Verdict(found["status"]), found.get("measured"), found.get("limit_value"), blocked)
            known = results.by_node.setdefault(subject.unique_id, {})
            if found["clause"] not in known or point.verdict.rank < known[found["clause"]].last.verdict.rank:
                details = (found.get("unit"), found.get("limit"), found.get("message"), _facts(subject).get("version"))
                known[found["clause"]] = Series((point,), *details)
    return results


def _facts(node: ManifestNode) -> Mapping[str, Any]:
    return (node.raw["config"].get("meta") or node.raw.get("meta") or {}).get("odcs") or {}


def _tested(test: ManifestNode, manifest: Manifest) -> ManifestNode | None:
    if attached := test.raw.get("attached_node"):
        return manifest.nodes.get(attached)
    call = str((test.raw.get("test_metadata") or {}).get("kwargs", {}).get("model"))
    parents = filter(None, map(manifest.nodes.get, test.depends_on))
    return next((node for node in parents if f"source('{node.raw.get('source_name')}', '{node.name}')" in call), None)


def _of_test(test: ManifestNode, result: Mapping[str, Any], clauses: Sequence[str]) -> Iterator[_Found]:
    """dbt's own message is left out, as it may hold a row's values."""
    status, custom = result["status"], _facts(test).get("clause")
    if comment := _COMMENT.search(result.get("compiled_code") or ""):
        for found in json.loads(comment[1]):
            yield {**found, "status": "warn"} if (status, found["status"]) == ("warn", "fail") else found
    elif status == "error":
        for clause in [custom] if custom else clauses:
            yield {"clause": clause, "status": status, "message": f"the test {test.name} could not run"}
    elif custom:
        count = result["failures"]
        message = None if status == "pass" else f"the test {test.name} found {count} row{'' if count == 1 else 's'}"
        yield {"clause": custom, "status": status, "measured": count, "unit": "rows", "message": message}


def _of_build(model: ManifestNode, result: Mapping[str, Any]) -> Iterator[_Found]:
    if result["status"] == "success":
        yield {"clause": BUILD, "status": "pass"}
    elif result["status"] == "skipped":
        yield {"clause": BUILD, "status": "skipped", "message": "dbt skipped the model after an earlier failure"}
    elif breaches := list(_breaches(model, result["message"] or "")):
        yield from ({"clause": clause, "status": "fail", "message": message} for clause, message in breaches)
        yield {"clause": BUILD, "status": "fail", "message": "the new rows breach the contract, and were not published"}
    else:
        yield {"clause": BUILD, "status": "error", "message": "dbt could not build the model"}


def _breaches(model: ManifestNode, message: str) -> Iterator[tuple[str, str]]:
    """The clauses that stopped a build: at the gate, at a constraint, or at dbt's model contract."""
    names = {name.lower(): name for name in model.raw.get("columns", {})}
    has_key = any(constraint["type"] == "primary_key" for constraint in model.raw.get("constraints", ()))
    if "Not published" in message:
        for line in re.findall(rf"(?m)^\s*{re.escape(model.name)}(?: \S+)?: (.*)\]$", message):
            text, _, notes = line.rpartition(" [")
            yield notes.partition("; ")[0], text.rpartition(" (owner: ")[0] or text
    elif "enforced contract that failed" in message:
        for name, reason in _MISMATCH.findall(message):
            column = names.get(name.lower(), name)
            if "contract" in reason:
                yield "extra", f"{column} is an extra column, the contract does not have it"
            else:
                fault = "is missing" if "missing" in reason else "has another type than the contract promises"
                yield f"{column}.column", f"{column} {fault}"
    elif (null := _NULL.search(message)) and (required := names.get(null[null.lastindex or 0].strip().lower())):
        yield f"{required}.required", f"{required} is null in a new row, the contract promises a value"
    elif has_key and _KEY.search(message):
        yield "primaryKey", "a key is repeated in the new rows, the contract promises a primary key"
