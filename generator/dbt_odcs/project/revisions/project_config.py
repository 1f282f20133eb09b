"""What reaches every table or every test of a project, for `diff` to compare."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import combinations
from typing import Any

from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.project.files.root import IGNORE_FILE, SELECTORS_FILE, VARS_FILE, Project
from dbt_odcs.project.files.writer import read_if_present
from dbt_odcs.project.revisions.computed_config import Inputs

# The macros that name tables, run tests or check dbt's model contract, and a project's variant of one of the package's.
_REACHES_ALL = re.compile(
    r"(\w+__)?(generate_(database|schema|alias)_name|get_where_subquery|get_test_sql"
    r"|(get_)?assert_columns_equivalent|(get_)?table_columns_and_constraints)|ref|source|\w+___\w+"
)


def wiring_of(project: Project, context: Context, computed: Inputs) -> dict[str, Any]:
    facts, config = context.facts, project.config
    selection = _dig(config, "flags", "indirect_selection")
    recording = (
        _dig(config, "models", "dbt_odcs", "+enabled") if any(project.settings.on_any_target("history")) else None
    )
    selectors = _listed(project.dbt_file(SELECTORS_FILE), "selectors")
    files = [*facts.generated, *(node.file.path for node in context.nodes if node.file)]
    wiring = {
        **{key: config.get(key) for key in ("name", "profile", "quoting")},
        "dispatch": [
            each for each in _listed(config, "dispatch") if each.get("macro_namespace") in ("dbt", "dbt_odcs")
        ],
        "flags.indirect_selection": None if selection == "eager" else selection,
        "models.dbt_odcs.enabled": None if recording is True else recording,
        **{name: f"{{{{ {name}() }}}}" for name in filter(_REACHES_ALL.fullmatch, facts.macros)},
        **{f"materialization {each.kind}": each.adapter for each in facts.materializations if each.kind == "test"},
        **{name: value for name, value in computed.variables.items() if str(name).startswith("odcs_accept")},
        f"vars.{project.name}.dbt_odcs": _dig(computed.variables, project.name, "dbt_odcs"),
        IGNORE_FILE: _ignoring(read_if_present(project.root / IGNORE_FILE) or b"", files),
        SELECTORS_FILE: [each.get("definition") for each in selectors if each.get("default")],
        VARS_FILE: "has the settings" if project.vars_file == VARS_FILE else None,  # dbt before 1.12 would lose them
    }
    return computed.spelled_out(wiring)


def _dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key, value.get(key.lstrip("+"))) if isinstance(value, dict) else None
    return value


def _listed(holder: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [each for each in holder[key] if isinstance(each, dict)] if isinstance(holder.get(key), list) else []


def _ignoring(content: bytes, files: Sequence[str]) -> list[str]:
    """The lines of .dbtignore that can match one of the files, or a folder above it."""
    lines = [line.strip() for line in content.decode("utf-8-sig", "replace").splitlines()]
    runs = {run for file in files for run in _runs(file.split("/"))} if lines else ()
    return [line for line in lines if any(fnmatchcase(run, line.strip("!/").replace("**/", "*")) for run in runs)]


def _runs(parts: Sequence[str]) -> Iterable[str]:
    return ("/".join(parts[start:end]) for start, end in combinations(range(len(parts) + 1), 2))
