"""The dbt package that comes with this program, and the copy of it that a project may keep."""

from pathlib import Path

import dbt_odcs
from dbt_odcs.project.files.writer import FileChange, plan_changes

COPY = "local_packages/dbt_odcs"
_NOTICE = "COPIED_BY_DBT_ODCS.md"
_NOTICE_TEXT = """\
`dbt-odcs init` copied the dbt package `dbt_odcs` here, and `generate-dbt` keeps it at the program's version.
Commit this folder, and do not edit it.
"""


def package_folder() -> Path:
    """A wheel has it among the Python modules. In an editable install it is the clone itself."""
    modules = Path(dbt_odcs.__file__).parent
    return modules / "dbt_package" if (modules / "dbt_package").is_dir() else modules.parents[1]


def has_copy(root: Path) -> bool:
    return (root / COPY / _NOTICE).is_file()


def plan_copy(root: Path) -> list[FileChange]:
    """What it takes to make the project's copy equal to this program's package."""
    source = package_folder()
    wanted = {f"{COPY}/{path}": (source / path).read_text(encoding="utf-8") for path in _files_of(source)}
    present = [f"{COPY}/{path}" for path in _files_of(root / COPY)]
    return plan_changes(root, {**wanted, f"{COPY}/{_NOTICE}": _NOTICE_TEXT}, present)


def _files_of(package: Path) -> list[str]:
    patterns = ("dbt_project.yml", "macros/**/*.sql", "macros/**/*.yml", "models/**/*.sql", "models/**/*.yml")
    return [file.relative_to(package).as_posix() for pattern in patterns for file in package.glob(pattern)]
