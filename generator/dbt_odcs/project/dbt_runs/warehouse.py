"""Asks the warehouse, by running one of the package's operations with the user's own dbt."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dbt_odcs.dbt.binding.nodes import BoundNode
from dbt_odcs.diagnostics import NOWHERE, CannotProceed
from dbt_odcs.project.files.root import Project

_ANSWER = "dbt_odcs_answer: "
_FLAGS = ("--quiet", "--log-format", "text")
# dbt v2 warns of any flag or variable for printing or colours, which DBT_WARN_ERROR makes an error. So none is passed.
_PRINT_SWITCHES = ("DBT_PRINT", "DBT_ENGINE_PRINT", "DBT_NO_PRINT")
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True, slots=True)
class Warehouse:
    project: Project
    flags: Sequence[str] = ()  # dbt's own, such as --target
    target_folder: Path | None = None  # another one than the project's, for a caller that wants the manifest

    @property
    def has_package(self) -> bool:
        folder = self.project.root / self.project.paths("packages-install-path", "dbt_packages")[0]
        return (folder / "dbt_odcs").is_dir()

    def ask(self, operation: str, hint: str, **arguments: object) -> Any:
        """`hint` is the next step where dbt fails."""
        command = ["run-operation", f"dbt_odcs.{operation}", "--args", json.dumps(arguments, ensure_ascii=False)]
        # The results of the last build, which `report` and `dbt retry` read, must not be overwritten.
        artifacts = f"--target-path={self.target_folder}" if self.target_folder else "--no-write-json"
        code, output = run_dbt([*command, *_FLAGS, artifacts, *self.flags], self.project.root)
        answers = [line.removeprefix(_ANSWER) for line in output.split("\n") if line.startswith(_ANSWER)]
        if answers and not code:
            return json.loads(answers[-1])
        raise self._failure(code, output, hint)

    def list_nodes(self, arguments: Sequence[str]) -> list[dict[str, Any]]:
        """The models, sources, seeds and snapshots that `dbt ls` selects."""
        kinds = [f"--resource-type={kind}" for kind in ("model", "source", "seed", "snapshot")]
        keys = ["name", "source_name", "package_name", "resource_type", "original_file_path"]
        command = ["ls", *arguments, *kinds, "--output", "json", "--output-keys", *keys]
        code, output = run_dbt([*command, *_FLAGS, *self.flags], self.project.root)
        if code:
            raise self._failure(code, output, "Try the selection with `dbt ls`.")
        return [json.loads(line) for line in output.split("\n") if line.startswith("{")]

    def _failure(self, code: int, output: str, hint: str) -> CannotProceed:
        if not self.has_package or "could not find a macro" in output:
            hint = "Run `dbt-odcs init` and `dbt deps`. The dbt package must be as new as this program."
        said = " ".join(output.split())[-1500:] or f"nothing, and exited with {code}"
        return CannotProceed.because(NOWHERE, "dbt-failed", f"dbt said: {said}", hint)


def place_of(node: BoundNode) -> dict[str, object]:
    """The description by which the macro `_node_at` finds the node."""
    return {"name": str(node.ref), "version": node.ref.version, "file": node.file and node.file.path}


def run_dbt(arguments: Sequence[str], folder: Path) -> tuple[int, str]:
    """The exit code, and all that it printed."""
    program = shutil.which("dbt") or shutil.which("dbt", path=Path(sys.executable).parent)
    if program is None:
        hint = "Activate the environment in which you run dbt."
        raise CannotProceed.because(NOWHERE, "no-dbt", "This command runs `dbt`, which is not on the PATH", hint)
    env = {name: value for name, value in os.environ.items() if name not in _PRINT_SWITCHES}
    done = subprocess.run(
        [os.path.abspath(program), *arguments],
        cwd=folder,
        env={**env, "DBT_PROJECT_DIR": str(folder), "PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    return done.returncode, _COLOURS.sub("", done.stdout)
