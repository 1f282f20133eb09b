"""Collects the result records of runs that history did not record, from dbt's artifacts."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import yaml

from dbt_odcs.model.manifest import Manifest, ManifestNode
from dbt_odcs.report.results import BUILD, Result, Results, Verdict, expectation_id, utc

_Record = Mapping[str, Any]  # as the macros write a result
_Outcomes = Mapping[str, Any]  # the table in macros/results/outcomes.sql
_FilesOf = Callable[[ManifestNode], list[str]]


class _Subject(NamedTuple):
    """What records are about."""

    id: str
    contract: str | None
    version: str | None


def checked_data(run: Mapping[str, Any]) -> bool:
    """`dbt compile`, `dbt docs generate` and `--empty` report success for tests that judged nothing."""
    arguments = run["args"]
    is_partial = arguments.get("empty") or arguments.get("sample")
    return arguments.get("which") in ("build", "test", "run", "retry") and not is_partial


def read_run(
    run: Mapping[str, Any],
    manifest: Manifest,
    clauses_by_test: Mapping[str, Sequence[str]],
    files_of: _FilesOf,
    results: Results,
) -> None:
    """Adds to `results`. `files_of` gives the SQL that dbt left for a node: one text, or one for each batch."""
    macro = manifest.raw.get("macros", {}).get("macro.dbt_odcs._outcomes", {}).get("macro_sql", "")
    outcomes = yaml.safe_load(macro.partition("{% raw %}")[2].partition("{% endraw %}")[0]) or {}
    if "precedence" not in outcomes:  # the dbt package is missing, or older than this program
        return
    at, invocation = utc(run["metadata"]["generated_at"]), run["metadata"]["invocation_id"]
    ran = {result["unique_id"]: result for result in run["results"]}
    found: list[tuple[_Subject, datetime, _Record]] = []
    for node_id, result in ran.items():
        node = manifest.nodes.get(node_id)
        if node and node.kind in ("model", "seed", "snapshot") and _facts(node):
            audits = [audit for audit in _audits(node, files_of) if audit["invocation_id"] == invocation]
            parents = _failed_parents(node, ran, manifest) if result["status"] == "skipped" else ""
            found += ((_subject(node), at, each) for each in _of_build(node, result, audits, outcomes, parents))
        elif node and node.kind == "test" and result["status"] != "skipped" and (tested := _tested(node, manifest)):
            records = _of_test(node, result, clauses_by_test.get(node.name, ()), outcomes)
            found += ((tested, at, each) for each in records)
    if not results.has_history:
        is_retry = run["args"]["which"] == "retry" or "retry" in run["args"].get("invocation_command", "").split()
        targets = [record["run"]["target"] for _, _, record in found if record.get("run")]
        earlier = [each for each in _left_earlier(manifest, files_of, outcomes) if each[2]["run"]["id"] != invocation]
        if is_retry and earlier and not targets:
            targets = [max(earlier, key=lambda each: each[1])[2]["run"]["target"]]
        results.given_target = run["args"].get("target")
        results.target = targets[0][0] if targets else results.given_target
        # Only a retry vouches for what passed: after any other command, an unseen run may have changed the table.
        for subject, then, record in earlier:
            if record["run"]["target"] in targets[:1] and (is_retry or record["status"] == "fail"):
                found.append((subject, then, record))
    grouped = defaultdict(list)
    for subject, then, record in found:
        grouped[subject, record["clause"], then].append(record)
    for (subject, clause, then), several in grouped.items():
        results.add(subject.id, clause, [_result(several, then, subject, outcomes)])


def _left_earlier(
    manifest: Manifest, files_of: _FilesOf, outcomes: _Outcomes
) -> Iterator[tuple[_Subject, datetime, _Record]]:
    """A test's file, and a blocked model's, keep their records until dbt comes to that node again."""
    for node in manifest.nodes.values():
        if node.kind == "test" and _metadata(node).get("namespace") == "dbt_odcs":
            subject, records = _tested(node, manifest), [each for sql in files_of(node) for each in _records(node, sql)]
        elif node.kind == "model" and _facts(node):
            blocked = [audit for audit in _audits(node, files_of) if audit["stage"] == "blocked" and audit.get("run")]
            last = max(blocked, key=lambda audit: audit["run"]["at"], default=None)
            built = _of_build(node, {"status": "error"}, [last], outcomes) if last else []
            subject, records = _subject(node), [{**record, "run": last["run"]} for record in built] if last else []
        else:
            continue
        yield from ((subject, utc(each["run"]["at"]), each) for each in records if subject and each.get("run"))


def _result(records: Sequence[_Record], at: datetime, subject: _Subject, outcomes: _Outcomes) -> Result:
    """Of one clause, from its test and from the gate for each batch."""

    def rank(record: _Record) -> int:
        source = record["stage"] if record.get("stage") in ("gate", "blocked") else "test"
        is_excused = source != "test" and (record.get("held") or record.get("tolerated"))
        return int(outcomes["precedence"].index(f"{source} {'excused' if is_excused else record['status']}"))

    last = sorted(records, key=rank)[-1]
    return Result(
        at=at,
        verdict=Verdict(last["status"]),
        measured=last.get("measured"),
        limit=last.get("limit_value"),
        stage=last.get("stage", "test"),
        held=sum(record.get("held") or 0 for record in records if record.get("stage") == "gate"),
        unit=last.get("unit"),
        kind=last.get("check"),
        promised=last.get("limit"),
        message=last.get("message"),
        tolerated=last.get("tolerated"),
        version=subject.version,
        contract=subject.contract,
        terms=(last.get("run") or {}).get("terms", {}).get(last["clause"]),
        failed_parents=last.get("failed_parents"),
    )


def _comment(name: str, sql: str) -> Any:
    found = re.search(rf"(?m)^-- dbt_odcs_{name}: (.*)$", sql)
    return json.loads(found[1]) if found else None


def _audits(model: ManifestNode, files_of: _FilesOf) -> list[_Record]:
    return list(filter(None, (_comment("gate", text) for text in files_of(model))))


def _facts(node: ManifestNode) -> Mapping[str, Any]:
    return (node.raw["config"].get("meta") or node.raw.get("meta") or {}).get("odcs") or {}


def _metadata(test: ManifestNode) -> Mapping[str, Any]:
    """An expectation's test is a singular one, which has it in its meta."""
    return test.raw.get("test_metadata") or _facts(test).get("test") or {}


def _subject(node: ManifestNode) -> _Subject:
    return _Subject(node.unique_id, _facts(node).get("id"), _facts(node).get("version"))


def _tested(test: ManifestNode, manifest: Manifest) -> _Subject | None:
    arguments = _metadata(test).get("kwargs", {})
    if table := _facts(test).get("table"):
        return _Subject(expectation_id(arguments["contract"]["id"], table), arguments["contract"]["id"], None)
    call, parents = str(arguments.get("model")), filter(None, map(manifest.nodes.get, test.depends_on))
    sources = (node for node in parents if f"source('{node.raw.get('source_name')}', '{node.name}')" in call)
    node = manifest.nodes.get(test.raw.get("attached_node", "")) or next(sources, None)
    return _subject(node) if node else None


def _records(test: ManifestNode, sql: str) -> Iterator[_Record]:
    run, only_warns = _comment("run", sql), str(test.raw["config"].get("severity")).lower() == "warn"
    for record in _comment("results", sql) or ():
        yield {**record, "run": run, **({"status": "warn"} if only_warns and record["status"] == "fail" else {})}


def _of_test(test: ManifestNode, result: _Record, clauses: Sequence[str], outcomes: _Outcomes) -> Iterator[_Record]:
    status, count, custom = result["status"], result["failures"], _facts(test).get("clause")
    # dbt v2 keeps a test's SQL only in the manifest.
    if records := [*_records(test, result.get("compiled_code", test.raw.get("compiled_code")) or "")]:
        yield from records
    elif status == "error" or custom:
        wording = outcomes["tests"]["error" if status == "error" else "one" if count == 1 else "many"]
        message = None if status == "pass" else wording.format(name=test.name, count=count)
        for clause in [custom] if custom else clauses:
            yield {"clause": clause, "status": status, "measured": count, "unit": "rows", "message": message}


def _failed_parents(model: ManifestNode, ran: Mapping[str, _Record], manifest: Manifest) -> str:
    """The nodes above it that failed to build, or failed a test."""
    failed: set[str] = set()
    for node_id, result in ran.items():
        if result["status"] in ("error", "fail", "partial success") and (node := manifest.nodes.get(node_id)):
            tested = [node.raw["attached_node"]] if node.raw.get("attached_node") else node.depends_on
            failed.update(tested if node.kind == "test" else [node_id])
        elif result["status"] in ("error", "fail"):
            failed.update(manifest.raw.get("unit_tests", {}).get(node_id, {}).get("depends_on", {}).get("nodes", ()))
    above = list(model.depends_on)
    for node_id in above:
        if node_id not in failed and (parent := manifest.nodes.get(node_id)):
            above += (each for each in parent.depends_on if each not in above)
    nodes = (manifest.nodes[each] for each in above if each in failed and each in manifest.nodes)
    return ", ".join(sorted({".".join(filter(None, [node.raw.get("source_name"), node.name])) for node in nodes}))


def _of_build(
    model: ManifestNode, result: _Record, audits: Sequence[_Record], outcomes: _Outcomes, failed_parents: str = ""
) -> list[_Record]:
    status, is_blocked = result["status"], any(audit["stage"] == "blocked" for audit in audits)
    is_unexplained = status == "error" and not is_blocked
    refusals = list(_refusals(model, result["message"] or "", outcomes)) if is_unexplained else []
    if any(refusal["published"] for refusal in refusals):
        status = "published"
    elif is_blocked or refusals:
        status = "partly blocked" if status == "partial success" else "blocked"
    build = {"clause": BUILD, "check": "build", **outcomes["builds"].get(status, outcomes["builds"]["error"])}
    if failed_parents:
        build |= {"failed_parents": failed_parents, "message": outcomes["failed_parents"].format(failed_parents)}
    return [
        *({**record, "stage": each["stage"], "run": each.get("run")} for each in audits for record in each["results"]),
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
                yield {**texts, "check": refusal["check"], "status": "fail", "published": refusal.get("published")}
