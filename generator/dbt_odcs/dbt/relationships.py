"""Turns relationships into tests. A foreign-key constraint would break when only the parent is rebuilt."""

from dbt_odcs.dbt.suite import Suite, column_argument
from dbt_odcs.dbt.text import OneLine, call_of
from dbt_odcs.model import ColumnPath, NodeRef, Relationship, path_text
from dbt_odcs.model.checks import REPEATED_STEPS


def add_relationships(suite: Suite) -> None:
    for relationship in suite.node.table.relationships:
        names = ",".join(map(path_text, relationship.columns))
        id_ = suite.unique_id(relationship.id or f"{names}.relationship".lstrip("."))
        target = _target(suite, relationship)
        if isinstance(target, str):
            suite.not_enforced(relationship.at, id_, target)
            continue
        ref, to_columns = target
        if any(REPEATED_STEPS.intersection(path) for path in (*relationship.columns, *to_columns)):
            suite.not_enforced(relationship.at, id_, "keys inside arrays and maps are not compared; use a SQL rule")
            continue
        reads = [] if ref == suite.node.ref else [ref]
        check = OneLine(
            check="relationship",
            id=id_,
            columns=[column_argument(path) for path in relationship.columns],
            **({"to": call_of(ref)} if reads else {}),
            to_columns=[column_argument(path) for path in to_columns],
        )
        test = suite.new_test("quality", id_, {**suite.row_scope(), "checks": [check]}, reads)
        suite.enforced(relationship.at, id_, test)


def _target(suite: Suite, relationship: Relationship) -> tuple[NodeRef, tuple[ColumnPath, ...]] | str:
    context, origin = suite.context, suite.node.contract
    found = context.catalog.resolve(relationship, origin)
    if not isinstance(found, str):
        ref = context.ref_to(found.table)
        return ref if isinstance(ref, str) else (ref, found.columns)
    if relationship.problem:
        return found
    # A model with no contract is a fair target too.
    name = relationship.to[0].table
    is_plain = all(not to.file and not to.by_id and to.table == name and to.properties for to in relationship.to)
    if not is_plain or context.catalog.find_table(name, origin):
        return found
    if all((name, to.properties[0]) in context.facts.described_tables and to.properties[1:] for to in relationship.to):
        return NodeRef(relationship.to[0].properties[0], source=name), tuple(
            to.properties[1:] for to in relationship.to
        )
    ref = context.ref_by_name(name, origin)
    return ref if isinstance(ref, str) else (ref, tuple(to.properties for to in relationship.to))
