"""A contract as Markdown pages for TechDocs."""

import re
from collections.abc import Iterable, Sequence

from dbt_odcs.exports.text import one_line
from dbt_odcs.model import Check, Column, Contract, Rule, Table, path_text

# As character references, these mean nothing to Markdown, its extensions or HTML.
_MEANINGFUL = re.compile(r"[&<>\[\]{}()*`|\\~^=+#!$:\"@]|(?<![^\W_])_|_(?![^\W_])|^-|-(?=-)|(?<=[0-9])\.(?= )|^/")


def inert(text: object) -> str:
    return _MEANINGFUL.sub(lambda match: f"&#{ord(match[0])};", one_line(str(text)))


def index_page(contract: Contract, title: str, source: str, pages: Sequence[tuple[Table, str]]) -> list[str]:
    facts = {
        "Id": contract.id,
        "Version": contract.version,
        "Status": contract.status.value,
        "Owner": contract.owner and contract.owner.name,
        "Ends": contract.end_date and contract.end_date.date(),
        "Tags": ", ".join(contract.tags),
    }
    rows = [(name, inert(value)) for name, value in facts.items() if value]
    written = attribute.value if (attribute := contract.attributes.get("description")) else None
    prose = (
        {"Usage": written.get("usage"), "Limitations": written.get("limitations")} if isinstance(written, dict) else {}
    )
    levels = ((level.name, level.text, level.table or "", _paths(level.columns)) for level in contract.service_levels)
    support = ((each.get("channel", ""), each.get("tool", ""), each.get("url", "")) for each in contract.support)
    return [
        f"# {inert(title)}",
        *_paragraphs(contract.description),
        _table(("Contract", ""), [*rows, ("File", f"[{inert(source)}](contract.txt)")]),
        *(line for name, text in prose.items() if text for line in (f"## {name}", *_paragraphs(str(text)))),
        *_section(
            "Objects", ("Object", "Description"), [(f"[{inert(t.name)}]({p})", inert(t.description)) for t, p in pages]
        ),
        *_section("Service levels", ("Property", "Value", "Object", "Element"), _inert_rows(levels)),
        *_section("Support", ("Channel", "Tool", "Address"), _inert_rows(support)),
    ]


def object_page(table: Table) -> list[str]:
    columns = (
        (
            path_text(column.path),
            column.physical_type or column.type,
            _promises(column),
            column.classification or "",
            column.description,
        )
        for column in table.walk()
    )
    rules = (
        (rule.id or rule.name, _paths(rule.columns), _rule_text(rule), rule.description) for rule in table.all_rules()
    )
    relationships = ((_paths(each.columns), ", ".join(to.text for to in each.to)) for each in table.relationships)
    return [
        f"# {inert(table.name)}",
        *_paragraphs(table.description),
        *_section("Columns", ("Column", "Type", "Promises", "Classification", "Description"), _inert_rows(columns)),
        *_section("Quality rules", ("Rule", "Columns", "Promise", "Description"), _inert_rows(rules)),
        *_section("Relationships", ("From", "To"), _inert_rows(relationships)),
    ]


def _paths(paths: Iterable[tuple[str, ...]]) -> str:
    return ", ".join(map(path_text, paths))


def _promises(column: Column) -> str:
    flags = ["primary key"] * column.in_primary_key + ["deprecated"] * column.deprecated
    return "; ".join([*flags, *(_check_text(check) + " (warns)" * check.warns for check in column.checks)])


def _check_text(check: Check) -> str:
    value = ", ".join(check.value) if isinstance(check.value, tuple) else check.value
    return check.kind.keyword if value is True else f"{check.kind.keyword} {value}"


def _rule_text(rule: Rule) -> str:
    unit = "%" * rule.percent
    conditions = (f"{each.operator.value} {' and '.join(map(str, each.limits))}{unit}" for each in rule.conditions)
    details = (rule.engine, ", ".join(rule.values or ()), rule.pattern, rule.format, rule.query)
    return "; ".join(filter(None, [rule.kind.value, *details, *conditions, "warns" * rule.warns]))


def _paragraphs(text: str) -> list[str]:
    return [inert(paragraph) for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]


def _inert_rows(rows: Iterable[Sequence[object]]) -> list[Sequence[str]]:
    return [[inert(cell) for cell in row] for row in rows]


def _section(heading: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return [f"## {heading}", _table(columns, rows)] if rows else []


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *rows))
