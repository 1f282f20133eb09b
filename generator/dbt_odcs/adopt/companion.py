"""Carries what a contract has no place for, such as `time_spine` or `policy_tags`, into the file beside it."""

from collections.abc import Mapping
from typing import Any

from dbt_odcs.adopt.entries import refusal
from dbt_odcs.adopt.subjects import Candidate
from dbt_odcs.dbt.user_project.properties_files import as_dbt_reads
from dbt_odcs.odcs.editing.parts import Part

NEW_FILE = b"# dbt YAML that is no part of the contract beside it. After an edit, run generate-dbt.\nversion: 2\n"


def needs_companion(subject: Candidate) -> bool:
    return any(each.extras for each in (subject.entry, *subject.entry.columns.values()))


def write_companion(subject: Candidate, document: Part) -> None:
    source, name = subject.key
    entry = document.named("sources", source).named("tables", name) if source else document.named(subject.section, name)
    _carry(subject, subject.entry.extras, entry)
    for column in subject.entry.columns.values():
        if column.extras:
            _carry(subject, column.extras, entry.named("columns", column.name))


def _carry(subject: Candidate, extras: Mapping[str, Any], part: Part) -> None:
    for key, value in extras.items():
        if key not in part.node:
            part.set(key, value)
        elif as_dbt_reads(part.node[key]) != value:
            raise refusal(
                subject.at, f"This entry and {part.node.at} set `{key}` differently", "Remove one of the two."
            )
