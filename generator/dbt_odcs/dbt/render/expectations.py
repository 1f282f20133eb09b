"""Enforces a consumer's expectations on the tables that it reads.

dbt takes no second YAML entry for a source table, and none for another project's model. So each test is a SQL file
that calls the generic test. It depends on that table alone, which makes `dbt build` skip the readers when it fails.
"""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.dbt.binding.objects import node_of
from dbt_odcs.dbt.binding.references import refs_to, sources_for
from dbt_odcs.dbt.binding.sql_files import is_quoted
from dbt_odcs.dbt.checks.suite import Suite, Test
from dbt_odcs.dbt.render.data_tests import contract_label
from dbt_odcs.dbt.syntax.escaping import MARK, Code, argument, call_of, jinja_string, without_empty
from dbt_odcs.diagnostics import suggest
from dbt_odcs.model import Column, Contract, Kind, NodeRef
from dbt_odcs.model.privacy import is_sensitive


def bind_expectations(expectations: Sequence[Contract], context: Context) -> list[BoundNode]:
    """A node for each way in which the project reads an object. One that it does not read is `unchecked`."""
    produced = {node.contract.id for node in context.nodes if not node.source}
    nodes = [
        node
        for each in expectations
        if each.options.expects and (each.options.expects.id not in produced or each.name == context.facts.name)
        for table in each.tables
        if (node := node_of(each, table, {}, context.facts, context.diagnostics))
    ]
    return [bound for node in nodes for bound in _bound(node, nodes, context)]


def _bound(node: BoundNode, all_: Sequence[BoundNode], context: Context) -> Iterator[BoundNode]:
    table = replace(node.table, options=replace(node.table.options, extra_columns="allow"))
    node = replace(node, table=table, versioned=False, kind="source" if node.source else "model")
    refs = [] if node.unchecked else _refs(node, all_, context)
    for ref in refs:
        yield replace(node, name=ref.name, source=ref.source, read_as=ref, kind="source" if ref.source else "model")
    if not refs:
        yield replace(node, unchecked=node.unchecked or "the project does not read its table")


def _refs(node: BoundNode, all_: Sequence[BoundNode], context: Context) -> list[NodeRef]:
    facts, expects = context.facts, node.contract.options.expects
    assert expects
    # With the options `source` and `model`, only the object's own name still says which model it is.
    written = refs_to(replace(node, name=node.table.name) if node.source else node, facts)
    rivals = [other.contract.options.expects for other in all_ if other.table.name == node.table.name]
    is_latest = expects.unpinned or len(rivals) == 1
    refs = [ref for ref in written if ref.version == str(expects.version) or (ref.version is None and is_latest)]
    sources = [NodeRef(node.name, None, node.source)] if node.source else []
    if not (refs or sources):
        sources = sources_for(node, facts)
    hint = (
        "If a `source()` reads it, name that with the `dbt` options `source` and `model`. If Jinja builds its `ref()`, "
        "write that out in the model, after `-- depends_on:`. Else delete it."
    )
    if len(sources) > 1:
        problem = f"it could be {' or '.join(f'`{each}`' for each in sources)}"
    elif sources and context.why_missing(sources[0]):
        problem, known = f"the project has no source table `{sources[0]}`", map(".".join, facts.described_tables)
        hint = suggest(str(sources[0]), known) or "Declare it in a `sources:` file."
    elif refs or sources:
        return [*{ref.version: ref for ref in refs}.values(), *sources]
    else:
        problem = f"no model reads version {expects.version} of it"
    message = f"The expectation of `{node.table.name}` is not enforced: {problem}"
    context.diagnostics.warn(node.table.at, "not-enforced", message, hint)
    return refs


def path_of(name: str, context: Context) -> str:
    return posixpath.join(context.facts.test_path, "expectations", f"{name}.sql")


def test_files(suite: Suite) -> dict[str, str]:
    tests = () if suite.node.unchecked else suite.tests
    return {path_of(test.name, suite.context): _test_file(test, suite) for test in tests}


def _test_file(test: Test, suite: Suite) -> str:
    """The macros read a singular test's `meta` where they read a generic test's `test_metadata`."""
    node, table = suite.node, call_of(suite.node.ref)
    arguments = {"contract": contract_label(node.contract), **test.arguments}
    facts: dict[str, Any] = {"test": {"namespace": "dbt_odcs", "name": test.macro, "kwargs": Code("arguments")}}
    facts["table"] = str(node.ref)
    if test.macro == "contract_drift":
        facts["columns"] = {column.physical_name: _column(column, suite) for column in node.table.columns}
    given = _jinja(arguments) if test.reads else "arguments"
    return (
        f"-- {MARK}\n{{# from {_as_comment(node.contract.path)} #}}\n"
        "-- Do not edit. Change the expectation and run generate-dbt.\n"
        f"{{% set arguments = {_jinja(arguments, calls=False)} %}}\n"
        f"{{{{ config(meta={_jinja({'odcs': facts})}) }}}}\n"
        f"{{{{ dbt_odcs.test_{test.macro}({table}, **{given}) }}}}\n"
    )


def _as_comment(path: str) -> str:
    return " ".join(path.splitlines()).replace("#}", "# }")


def _column(column: Column, suite: Suite) -> dict[str, Any]:
    """Describes a column for the drift test.

    Any type of the same family passes, as the producer may widen it. With no type in the expectation, any type passes.
    """
    dialects, is_typed = suite.context.dialects, column.physical_type or column.logical_type
    unbounded = replace(column.type, length=None) if column.type.kind is Kind.STRING else column.type
    spellings = {dialect.name: column.options.data_type or dialect.spell(unbounded) for dialect in dialects}
    first, *others = dict.fromkeys(spellings.values())
    type_ = Code(f"{_jinja(spellings)}.get(target.type)") if others else first
    facts = {"type_guessed": True, "masked": is_sensitive(column, suite.context.settings) or None}
    return without_empty(
        {
            "name": column.physical_name,
            "data_type": type_ if is_typed else None,
            "quote": is_quoted(suite.node, column, dialects) or None,
            "meta": {"odcs": without_empty(facts)},
        }
    )


def _jinja(value: Any, indent: str = "", calls: bool = True) -> str:
    """Writes a value as a Jinja literal. Without `calls`, a `ref()` in it stays text."""
    if calls and isinstance(value, Code):
        return str(value)
    if not isinstance(value, dict | list | tuple):
        plain = argument(value)
        return jinja_string(plain) if isinstance(plain, str) else "none" if plain is None else repr(plain)
    inner = f"{indent}  "
    if isinstance(value, dict):
        items, ends = [f"{jinja_string(key)}: {_jinja(item, inner, calls)}" for key, item in value.items()], "{}"
    else:
        items, ends = [_jinja(item, inner, calls) for item in value], "[]"
    line = ", ".join(items)
    body = line if len(line) <= 100 else "".join(f"\n{inner}{item}," for item in items) + f"\n{indent}"
    return f"{ends[0]}{body}{ends[1]}"
