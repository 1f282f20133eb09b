"""The commands that the site and the alerts offer after a breach."""

import re
import shlex

from dbt_odcs.report.health import ClauseHealth, ObjectHealth
from dbt_odcs.report.results import Result, Verdict
from dbt_odcs.report.wording import BUILT_IN

_HAVE_NO_ROWS = (*BUILT_IN, "column", "freshness", "rowCount", "rowCountChange", "throughput", "sql", "dbt", "build")


def has_rows(result: Result) -> bool:
    """Whether `show_rows` can show the rows at fault."""
    if result.is_monitor:
        return False
    return result.verdict is not Verdict.ERROR and (result.kind == "required" or result.kind not in _HAVE_NO_ROWS)


def show_rows(subject: ObjectHealth, clause: ClauseHealth | None, target: str | None) -> str:
    """Returns the `show_rows` command. Without a clause, it shows each one that is breached."""
    values = {"model": subject.name, "clause": clause.id if clause and clause.id not in BUILT_IN else None}
    pairs = [f"{name}: {argument(value)}" for name, value in values.items() if value]
    pairs += [f"version: {subject.ref.version}"] if subject.ref and subject.ref.version else []
    return f"dbt run-operation dbt_odcs.show_rows --args '{{{', '.join(pairs)}}}'{on_target(target)}"


def selector(subject: ObjectHealth) -> str:
    ref = subject.ref
    name = f"source:{ref}" if ref and ref.source else f"{ref}.v{ref.version}" if ref and ref.version else subject.name
    return shlex.quote(name)


def on_target(target: str | None) -> str:
    return f" --target {shlex.quote(target)}" if target else ""


def argument(text: str) -> str:
    """The same value for dbt's `--args`, as YAML that is inert in a message and in a shell's single quotes."""
    escaped = re.sub(r"[^\w., -]|(?<!\w)_+|_+(?!\w)", _escape, text)
    is_word = re.fullmatch(r"(?i)(?!(?:true|false|null|yes|no|on|off)$)[a-z][\w.]*", escaped)
    return text if is_word else f'"{escaped}"'


def _escape(found: re.Match[str]) -> str:
    return "".join(f"\\x{code:02x}" if code < 256 else f"\\U{code:08x}" for code in map(ord, found[0]))
