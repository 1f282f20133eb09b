"""Writes docs/reference/rules.md from the rules and their fixtures: `python generator/tests/rule_reference.py`."""

from pathlib import Path

from dbt_odcs.changes import rulebook as change_rules
from dbt_odcs.diagnostic_ids import BY_TOPIC
from dbt_odcs.odcs.lint import findings as lint_rules
from rule_fixtures import CHANGE_FIXTURES, LINT_FIXTURES, NOW

PAGE = Path(__file__).resolve().parents[2] / "docs/reference/rules.md"
PLACES = {
    "contract": "in the contract",
    "object": "in an object",
    "history": "in an object; `|` separates two earlier versions",
    "property": "in a property",
    "options": "in logicalTypeOptions",
    "rule": "in a quality rule",
    "level": "in a service level",
    "model": "a dbt model, beside a contract for orders 1.0.0",
    "sql": "in a model with an enforced contract; people.email is restricted",
    "ending": "in a model; orders.amount is deprecated, with an end date",
    "tolerance": f"in a tolerance, on {NOW.date()}",
    "release": f"the versions on {NOW.date()}; `|` separates two files, and `breaking` lacks a column",
}
INTRODUCTION = """<!-- Written by generator/tests/rule_reference.py from the rules and their fixtures. Do not edit. -->

# Rules

Every id that a command prints is on this page: [change rules](#change-rules), [lint rules](#lint-rules) and
[other diagnostics](#other-diagnostics). The ids are permanent.
[Check pull requests](../guides/pull-requests.md) says how to waive a change rule or turn off a lint rule.
"""


def example(place, before, after):
    lines = [f"# {PLACES[place]}", *(f"{sign} {keys}" for sign, keys in (("-", before), ("+", after)) if keys)]
    return "```diff\n" + "\n".join(lines) + "\n```"


def section(rule, block, remedy):
    return f"### {rule.id}\n\n{block}\n\n**Reason.** {rule.reason}\n\n**Remedy.** {remedy}\n"


def change_remedy(rule):
    if rule.breaks:
        return f"{rule.remedy} Or make the change in a new major."
    if rule.warns:
        return rule.remedy
    release = f"Release a {rule.bump!s} version." if rule.bump else ""
    return f"{release} {rule.remedy}".strip() or "None is needed."


def change_row(rule):
    breaks = ", ".join(f"old {side}" for side in rule.breaks)
    needs = "always fails" if rule.fails else str(rule.bump) if rule.bump else "nothing"
    needs += ", and it warns" * rule.warns
    return f"| [`{rule.id}`](#{rule.id}) | {rule.summary} | {breaks} | {needs} |"


def topic_table(topic, meanings):
    rows = "".join(f"| `{id_}` | {meaning} |\n" for id_, meaning in sorted(meanings.items()))
    return f"### {topic}\n\n| Id | Meaning |\n|---|---|\n{rows}"


def reference():
    changes, lints = change_rules.RULES.values(), lint_rules.RULES.values()
    parts = [
        INTRODUCTION,
        "## Change rules\n\nA change that breaks a protected side needs a new major.\n",
        "| Rule | Change | Breaks | Else needs |\n|---|---|---|---|\n" + "\n".join(map(change_row, changes)) + "\n",
        *(section(rule, example(*CHANGE_FIXTURES[rule.id][0][:3]), change_remedy(rule)) for rule in changes),
        "## Lint rules\n\nEach example shows the fault, then its correction.\n\n| Rule | Severity |\n|---|---|",
        "\n".join(f"| [`{rule.id}`](#{rule.id}) | {rule.severity.value} |" for rule in lints) + "\n",
        *(section(rule, example(*LINT_FIXTURES[rule.id][0][:3]), rule.remedy) for rule in lints),
        "## Other diagnostics\n\nEach one's message and hint give the details and the next step.\n",
        *(topic_table(topic, meanings) for topic, meanings in BY_TOPIC.items()),
    ]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
