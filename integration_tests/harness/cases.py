"""Clause cases: a piece of a contract, and tables on which `dbt build` must pass, warn or fail.

The format is described at the top of clauses/cases.yaml.
"""

import json
import re
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from itertools import groupby, repeat

import yaml

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.dialects import DIALECTS
from dbt_odcs.odcs.load import load
from harness.project import REPOSITORY, contract, options, records_of

CASES = REPOSITORY / "integration_tests" / "clauses" / "cases.yaml"
_VERDICTS = {"passes": "pass", "warns": "warn", "fails": "fail"}
_DIGEST = re.compile(r"(?<=sql)\.\w{6}$")  # of a query with no id
_VIOLATION = re.compile(r"(NOT NULL|CHECK) constraint failed|violates (not-null|unique|check) constraint")


@dataclass
class Example:
    """One table of one case."""

    name: str
    case: dict
    rows: object
    expected: str
    breaks: set | None = None  # the ids of the clauses that give that verdict, where the case names them

    def __str__(self):
        return self.name

    @property
    def has_dbt_test(self):
        return '"engine": "dbt"' in json.dumps(self.case)

    @property
    def is_cast(self):
        """Whether its columns have the contract's types."""
        return not (isinstance(self.rows, dict) and "select" in self.rows)

    def contract(self, **dbt_options):
        case = json.loads(json.dumps(self.case).replace("THIS", self.name).replace("PARENT", f"{self.name}_parent"))
        keys = {
            key: case[key] for key in ("quality", "relationships", "physicalType", "customProperties") if key in case
        }
        document = contract(self.name, case["properties"], table=keys, slaProperties=case.get("sla", []))
        if "parent" in case:
            parent = {"name": f"{self.name}_parent", "properties": case["parent"]["properties"]}
            document["schema"].append(parent)
        return {**document, "customProperties": options(**dbt_options)} if dbt_options else document

    def tables(self):
        return load(json.dumps(self.contract()), "case.json", Diagnostics())[0].contract.tables

    def selects(self, adapter):
        """The SQL of its table, and of its parent if it has one, by name."""
        tables, rows = self.tables(), [self.rows, self.case.get("parent", {}).get("rows")]
        return {table.name: _select(table, each, DIALECTS[adapter]) for table, each in zip(tables, rows, strict=False)}


def load_examples(adapter, path=CASES):
    examples = []
    for case in yaml.safe_load(path.read_text(encoding="utf-8")):
        if adapter in case.get("engines", [adapter]):
            named = case.get("breaks")
            breaks = iter(named) if isinstance(named, list) else repeat(named)
            for key, verdict in _VERDICTS.items():
                for index, rows in enumerate(case.get(key, [])):
                    clauses = None if key == "passes" or not named else set(next(breaks).split(" and "))
                    examples.append(Example(f"{case['id']}_{verdict}{index}", case, rows, verdict, clauses))
    return examples


def one_of_each_case(examples, position):
    """For a real build, with all the examples that need one: those of dbt's own tests or its check of the columns."""
    chosen = []
    for _, (*group,) in groupby(examples, lambda each: each.case["id"]):
        needs_dbt = group[0].has_dbt_test or not all(each.is_cast for each in group)
        chosen += group if needs_dbt else [group[position % len(group)]]
    return chosen


def _select(table, rows, dialect):
    if isinstance(rows, dict) and "select" in rows:
        return f"select {rows['select']}"
    rows = rows.get(dialect.name, rows.get("others")) if isinstance(rows, dict) else rows
    names = [f"c{index}" for index in range(len(table.columns))]
    casts = ", ".join(
        f"cast({name} as {dialect.translate(column.type)}) as {dialect.identifier(column.physical_name)}"
        for name, column in zip(names, table.columns, strict=True)
    )
    values = f"({', '.join(['null'] * len(names))})" if rows == "empty" else _with_times(rows)
    return f"select {casts} from (values {values}) as given({', '.join(names)})" + " where 1 = 0" * (rows == "empty")


def _with_times(rows):
    def ago(match):
        unit = {"m": "minutes", "h": "hours", "d": "days"}[match[2]]
        moment = datetime.now(timezone.utc) - timedelta(**{unit: int(match[1])})
        return moment.strftime("%Y-%m-%d" if match[3] else "%Y-%m-%d %H:%M:%S")

    return re.sub(r"<(-?\d+)([mhd])( date)?>", ago, rows)


def as_model(select):
    return f"{{% raw %}}{select}{{% endraw %}}"


def wrong_outcomes(project, run, examples):
    """Each example whose verdict, or whose set of broken clauses, is not the expected one."""
    return wrong_among(_outcomes(project, run), examples)


def wrong_among(found, examples):
    """`found` has pairs of a status and a clause, by example."""
    wrong = {}
    for example in examples:
        outcomes = found.get(example.name, {("error", "nothing ran")})
        verdict = max((status for status, _ in outcomes), key=["pass", "warn", "fail", "error"].index)
        broken = {clause for status, clause in outcomes if status == verdict != "pass"}
        # Engines differ on whether a value of another type also breaks its other clauses.
        mistyped = {clause.removesuffix(".type") for clause in broken if clause.endswith(".type")}
        broken = {clause for clause in broken if clause.endswith(".type") or clause.rpartition(".")[0] not in mistyped}
        if verdict != example.expected or example.breaks not in (None, broken):
            wrong[example.name] = f"{verdict}: {' '.join(sorted(broken))}"
    return wrong


def _outcomes(project, run):
    """For each model or source table, pairs of a status and a clause. `error` is a fault that no case expects."""
    nodes, found = project.manifest["nodes"], {}
    for result in run.results:
        node = nodes[result["unique_id"]]
        if node["resource_type"] == "model" and result["status"] != "success":
            found.setdefault(node["name"], set()).update(_why_not_built(node, result["message"] or "skipped"))
        elif node["resource_type"] == "test" and result["status"] != "skipped":
            name = re.findall(r"'([^']+)'", node["test_metadata"]["kwargs"]["model"].split(", version")[0])[-1]
            found.setdefault(name, set()).update(_what_a_test_found(node, result))
    return found


def _why_not_built(node, message):
    if mismatches := re.findall(r"\| (\S.*?) +\|.*\|.*\| (missing in \w+|data type mismatch)", message):
        clauses = {name.lower(): f"{name}.column" for name in node["columns"]}  # Snowflake names them in upper case
        return {
            ("fail", "extra" if why == "missing in contract" else clauses[name.lower()]) for name, why in mismatches
        }
    if too_long := re.search(r"value too long for type character varying(\(\d+\))", message):
        sized = (name for name, column in node["columns"].items() if column["data_type"].endswith(too_long[1]))
        return {("fail", f"{name}.maxLength") for name in sized}
    return {("fail", "constraint") if _VIOLATION.search(message) else ("error", message)}


def _what_a_test_found(node, result):
    status = result["status"]
    if status == "error":
        return {(status, result["message"])}
    if node["test_metadata"].get("namespace") != "dbt_odcs":
        return {(status, node["test_metadata"]["name"])}
    records = records_of(result)
    said = {each["status"] for each in records}
    if status != next((each for each in ("fail", "warn", "pass") if each in said), None):
        return {("error", f"dbt said {status} of {records}")}
    return outcomes_of(records)


def without_digest(clause):
    return _DIGEST.sub("", clause)


def outcomes_of(records):
    if unchecked := [each for each in records if "cannot be checked" in (each.get("message") or "")]:
        return {("fail", f"{each['clause']} (unchecked)") for each in unchecked}
    return {(each["status"], without_digest(each["clause"])) for each in records if each["status"] != "skipped"}
