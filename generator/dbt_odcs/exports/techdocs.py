"""A contract as Markdown pages for TechDocs."""

import re
from collections.abc import Iterable, Sequence

from dbt_odcs.clauses import Clause, clauses_of, contract_clauses, kinds, promise_text
from dbt_odcs.exports.text import one_line
from dbt_odcs.model import Contract, Rule, ServiceLevel, Table, path_text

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
    support = ((each.get("channel", ""), each.get("tool", ""), each.get("url", "")) for each in contract.support)
    return [
        f"# {inert(title)}",
        *_paragraphs(contract.description),
        _table(("Contract", ""), [*rows, ("File", f"[{inert(source)}](contract.txt)")]),
        *(line for name, text in prose.items() if text for line in (f"## {name}", *_paragraphs(str(text)))),
        *_section(
            "Objects", ("Object", "Description"), [(f"[{inert(t.name)}]({p})", inert(t.description)) for t, p in pages]
        ),
        *_promises(contract_clauses(contract)),
        *_section("Support", ("Channel", "Tool", "Address"), _inert_rows(support)),
    ]


def object_page(contract: Contract, table: Table) -> list[str]:
    columns = (
        (
            path_text(column.path),
            column.physical_type or column.type,
            column.classification or "",
            "Deprecated. " * column.deprecated + column.description,
        )
        for column in table.walk()
    )
    return [
        f"# {inert(table.name)}",
        *_paragraphs(table.description),
        *_section("Columns", ("Column", "Type", "Classification", "Description"), _inert_rows(columns)),
        *_promises(clauses_of(contract, table)),
    ]


def _promises(clauses: Iterable[Clause]) -> list[str]:
    """Describes the clauses, except those that only repeat the columns or name a keyword."""
    rows = (
        (clause.id, ", ".join(map(path_text, clause.columns)), _promise(clause))
        for clause in clauses
        if clause.kind is not kinds.COLUMN and "keyword" not in clause.limits
    )
    return _section("Promises", ("Clause", "Columns", "Promise"), _inert_rows(rows))


def _promise(clause: Clause) -> str:
    origin = clause.origin
    if isinstance(origin, ServiceLevel) and not clause.limits:
        return f"{origin.name}: {origin.text}"
    details = (
        (origin.engine, *(origin.values or ()), origin.pattern, origin.format, origin.query)
        if isinstance(origin, Rule)
        else ()
    )
    return "; ".join(filter(None, [promise_text(clause), ", ".join(filter(None, details)), "warns" * clause.warns]))


def _paragraphs(text: str) -> list[str]:
    return [inert(paragraph) for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]


def _inert_rows(rows: Iterable[Sequence[object]]) -> list[Sequence[str]]:
    return [[inert(cell) for cell in row] for row in rows]


def _section(heading: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return [f"## {heading}", _table(columns, rows)] if rows else []


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *rows))
