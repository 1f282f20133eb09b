"""Writes a clause as a singular dbt test, with the SQL that the exports use. It returns a number, never a row."""

import re
from collections.abc import Iterator, Mapping, Sequence

from dbt_odcs.clauses import Clause, promise_text
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.syntax.escaping import call_of, literal
from dbt_odcs.exports.job import ExportedObject, Job
from dbt_odcs.exports.measures import Measure, measures, passes
from dbt_odcs.exports.text import one_line
from dbt_odcs.model import NodeRef

_MARKED = re.compile("\0([0-9a-f]+)\0")


def relation(ref: NodeRef) -> str:
    """Stands for the `ref()` or `source()` until the SQL around it has been made safe from Jinja."""
    return f"\0{call_of(ref).encode().hex()}\0"


def singular_tests(clause: Clause, node: BoundNode, jobs: Sequence[Job]) -> list[str] | str:
    """The text of each test, or why the clause has none. `jobs` has one job for each of the project's warehouses."""
    found: dict[str, list[Measure]] = {}
    for job in jobs:
        subject = ExportedObject(node.contract, node.table)
        found[job.dialect.name] = list(measures(job, subject, [clause]))
        if subject.ledger.lost or not found[job.dialect.name]:
            return next(iter(subject.ledger.lost.values()), "only the package can check it")
    return list(_files(clause, node, found))


def _files(clause: Clause, node: BoundNode, found: Mapping[str, Sequence[Measure]]) -> Iterator[str]:
    for alike in zip(*found.values(), strict=True):
        queries = {name: _query(measure, node) for name, measure in zip(found, alike, strict=True)}
        *others, (_, last) = queries.items()
        branches = [f"if target.type == '{name}' %}}\n{sql}" for name, sql in others if sql != last]
        sql = f"{{% {'{% el'.join(branches)}{{% else %}}\n{last}{{% endif %}}\n" if branches else last
        config = "{{ config(severity='warn') }}\n" * alike[0].warns
        yield f"{config}-- {literal(one_line(f'{clause.id}: {promise_text(clause)}'))}\n{sql}"


def _query(measure: Measure, node: BoundNode) -> str:
    rows = f"\n    from {relation(node.ref)}" * measure.is_aggregate
    sql = f"select measured\nfrom (\n    select {measure.value} as measured{rows}\n) as result\n"
    sql += f"where not ({passes('measured', measure.thresholds)})\n"
    return _MARKED.sub(lambda found: f"{{{{ {bytes.fromhex(found[1]).decode()} }}}}", literal(sql))
