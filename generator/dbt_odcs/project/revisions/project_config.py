"""What reaches every table or every test of a project, for `diff` to compare."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dbt_odcs.changes.criteria import InstalledPackage
from dbt_odcs.dbt.binding.context import Context
from dbt_odcs.project.files.packages import LOCK_FILE, PACKAGE_FILES, is_ours, listed_packages
from dbt_odcs.project.files.root import IGNORE_FILE, SELECTORS_FILE, VARS_FILE, Project
from dbt_odcs.project.revisions.computed_config import ConfigInputs

_OVERRIDES = (
    # They name tables.
    r"generate_(database|schema|alias)_name|ref|source",
    # They run tests, or check dbt's model contract.
    r"get_where_subquery|get_test_sql|(get_)?assert_columns_equivalent|(get_)?table_columns_and_constraints",
    # The gate is built on them.
    r"statement|noop_statement|run_hooks|run_query|materialization_\w+|get_columns_in_(relation|query)",
    # A macro with one of these names hides the package, or what dbt gives its macros.
    r"dbt|dbt_odcs|adapter|builtins|config|context|env_var|exceptions|execute|flags|graph|load_result|model|modules",
    r"render|return|target|this|var",
    # A project's variant of one of the package's dispatched macros, whose names start with `_`.
    r"\w+___\w+",
)
_REACHES_ALL = re.compile(rf"(\w+__)?({'|'.join(_OVERRIDES)})")
_PACKAGE_OVERRIDES = "require_explicit_package_overrides_for_builtin_materializations"


def global_config_of(project: Project, context: Context, computed: ConfigInputs) -> dict[str, Any]:
    facts, config = context.facts, project.config
    selection = _dig(config, "flags", "indirect_selection")
    recording = (
        _dig(config, "models", "dbt_odcs", "+enabled") if any(project.settings.on_any_target("history")) else None
    )
    selectors = _listed(project.dbt_file(SELECTORS_FILE), "selectors")
    global_config = {
        **{key: config.get(key) for key in ("name", "profile", "quoting", "packages-install-path")},
        "dispatch": [
            each for each in _listed(config, "dispatch") if each.get("macro_namespace") in ("dbt", "dbt_odcs")
        ],
        "flags.indirect_selection": None if selection == "eager" else selection,
        "models.dbt_odcs.enabled": None if recording is True else recording,
        **{name: f"{{{{ {name}() }}}}" for name in filter(_REACHES_ALL.fullmatch, facts.macros)},
        f"flags.{_PACKAGE_OVERRIDES}": "false" if _dig(config, "flags", _PACKAGE_OVERRIDES) is False else None,
        **{name: value for name, value in computed.variables.items() if str(name).startswith("odcs_accept")},
        f"vars.{project.name}.dbt_odcs": _dig(computed.variables, project.name, "dbt_odcs"),
        IGNORE_FILE: sorted(filter(project.ignore_test(), facts.generated)),
        SELECTORS_FILE: [each.get("definition") for each in selectors if each.get("default")],
        VARS_FILE: "has the settings" if project.vars_file == VARS_FILE else None,  # dbt before 1.12 would lose them
    }
    return computed.spelled_out(global_config)


def _dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key, value.get(key.lstrip("+"))) if isinstance(value, dict) else None
    return value


def _listed(holder: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [each for each in holder[key] if isinstance(each, dict)] if isinstance(holder.get(key), list) else []


def package_of(project: Project, root: Path) -> InstalledPackage | None:
    """`root` is the project's real folder, from which a `local` path is followed."""
    locked = next((each for each in listed_packages(project, LOCK_FILE) if is_ours(each, root)), {})
    for path in PACKAGE_FILES:
        for each in listed_packages(project, path):
            if is_ours(each, root) or _source(each) == _source(locked):
                return InstalledPackage(
                    path, _source(each), _revision(each), _source(locked) or None, _revision(locked)
                )
    return None


def _source(package: Mapping[str, Any]) -> str:
    parts = (package.get(key) for key in ("git", "private", "package", "tarball", "local", "subdirectory"))
    return " ".join(str(part).removeprefix("./").rstrip("/").removesuffix(".git") for part in parts if part)


def _revision(package: Mapping[str, Any]) -> str | None:
    return str(package.get("revision") or package.get("version") or "") or None
