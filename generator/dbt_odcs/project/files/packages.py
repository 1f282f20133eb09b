"""Finds the dbt_odcs package among a project's packages."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dbt_odcs.project.files.root import PROJECT_FILE, Project, read_dbt_yaml

PACKAGE_FILES = ("dependencies.yml", "packages.yml")
LOCK_FILE = "package-lock.yml"


def listed_packages(project: Project, path: str) -> list[dict[str, Any]]:
    return [each for each in project.dbt_file(path).get("packages") or () if isinstance(each, dict)]


def is_ours(package: Mapping[str, Any], root: Path) -> bool:
    if "local" in package and holds_package(root / str(package["local"])):
        return True
    return any(re.search(r"dbt[-_]odcs(\.git)?/?$", str(value)) for value in package.values())


def holds_package(folder: Path) -> bool:
    file = folder / PROJECT_FILE
    return file.is_file() and read_dbt_yaml(file.read_bytes(), str(file)).get("name") == "dbt_odcs"
