"""A TypeScript interface for one row, as JSON carries it."""

import json
import re

from dbt_odcs.clauses import kinds
from dbt_odcs.exports.demands import demands, is_required
from dbt_odcs.exports.job import ExportedObject, Job
from dbt_odcs.exports.json_schema import json_members, json_type
from dbt_odcs.exports.ledger import Inexpressible, Ledger
from dbt_odcs.exports.names import pascal
from dbt_odcs.exports.text import printable_lines
from dbt_odcs.exports.values import documentation, fields, part, shape
from dbt_odcs.model import Column, Kind
from dbt_odcs.model.checks import ITEMS, VALUES

LIMITS = "TypeScript has only types, nullability and enums"
# None of these names a global type, such as Record, which the interface's own name could hide. `{}` is any value but
# null.
_TYPES = {"integer": "number", "object": "{ [key: string]: unknown }", "array": "unknown[]", None: "{}"}


def export(job: Job, subject: ExportedObject) -> dict[str, str]:
    path, table = f"{subject.stem}.ts", subject.table
    extra = ["[column: string]: unknown;"] * table.allows_extra_columns
    body = _object(subject.ledger, list(table.columns), *extra)
    lines = [f"// {job.header(path, subject.contract)}", "", *_comment(subject.description, table.deprecated)]
    return {path: "\n".join([*lines, f"export interface {pascal(subject.name)} {body}", ""])}


def _object(ledger: Ledger, columns: list[Column], *more: str) -> str:
    lines = []
    for column in columns:
        name = column.physical_name
        key = name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else json.dumps(name)
        types = _union(ledger, column)
        lines += _comment(documentation(column), column.deprecated)
        lines += f"{key}{'?' * ('null' in types)}: {' | '.join(types)};".split("\n")
    return "\n".join(["{", *(f"  {line}" for line in (*lines, *more)), "}"])


def _union(ledger: Ledger, column: Column) -> list[str]:
    found, allowed = demands(ledger, column), None
    for demand in found:
        with ledger.attempt(demand.label):
            if demand.kind is kinds.ENUM and not demand.negated:
                literals = map(json.dumps, json_members(column, demand.value))
                allowed = [each for each in literals if allowed is None or each in allowed]
            elif demand.kind is not kinds.REQUIRED:
                raise Inexpressible(LIMITS)
    types = [_type(ledger, column)] if allowed is None else allowed or ["never"]
    return types if is_required(found) else [*types, "null"]


def _type(ledger: Ledger, column: Column) -> str:
    if shape(column) is Kind.STRUCT:
        return _object(ledger, fields(column))
    if shape(column) is Kind.ARRAY:
        types = _union(ledger, part(column, ITEMS))
        return f"({' | '.join(types)})[]" if types[1:] else f"{types[0]}[]"
    if shape(column) is Kind.MAP:
        return f"{{ [key: string]: {' | '.join(_union(ledger, part(column, VALUES)))} }}"
    name = json_type(column)
    return _TYPES.get(name, str(name))


def _comment(text: str, deprecated: bool) -> list[str]:
    """Writes a comment with its tags defused, as the compiler treats `@ts-ignore` and the like as directives."""
    lines = [re.sub(r"(?<!\w)(?=@)|(?<=\*)(?=/)", r"\\", line) for line in printable_lines(text)]
    lines += ["@deprecated"] * deprecated
    if len(lines) <= 1:
        return [f"/** {line} */" for line in lines]
    return ["/**", *(f" * {line}".rstrip() for line in lines), " */"]
