"""A dbt project in a temporary folder, whose dbt starts up while the caller does other work."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dbt_odcs.diagnostics import NOWHERE, CannotProceed
from dbt_odcs.project.files.package_copy import package_folder

NAME = "odcs_check"
_ANSWER = "dbt_odcs_answer: "
_FLAGS = ("--quiet", "--no-write-json", "--no-use-colors", "--no-partial-parse", "--log-level-file", "none")
_NO_TELEMETRY = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
_MACRO = re.compile(r"(?s)\{%-? (macro|test) (\w+)\(.*?\{%-? end\1 -?%\}")
_PRIVATE = re.compile(r"\b_\w+|(?<=\.default__)_\w+")


class DbtFailed(Exception):
    """dbt failed. The message is what it printed."""


@dataclass(frozen=True, slots=True)
class TemporaryProject:
    root: Path
    adapter: str
    process: "subprocess.Popen[str]"

    def parse(self, files: Mapping[str, str], profile: Mapping[str, Any], settings: Mapping[str, Any]) -> None:
        """Writes the project, and returns while dbt parses it."""
        configs = {
            "dbt_project.yml": {"name": NAME, "profile": NAME, "vars": {"dbt_odcs": settings}},
            "profiles.yml": {NAME: {"target": "check", "outputs": {"check": {"type": self.adapter, **profile}}}},
            "packages.yml": {"packages": [{"local": "dbt_packages/dbt_odcs"}]},
            "dbt_packages/dbt_odcs/dbt_project.yml": {"name": "dbt_odcs"},
        }
        texts = {path: json.dumps(config) for path, config in configs.items()}
        texts["dbt_packages/dbt_odcs/macros/used.sql"] = "\n".join(_used_macros(self.adapter))
        for path, text in {**files, **texts}.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text, encoding="utf-8")
        self._send("parse")

    def check_tables(self, **arguments: object) -> Any:
        """Runs that operation of the package, which ends the process."""
        self._send("run-operation", "dbt_odcs._check_tables", "--args", json.dumps(arguments, ensure_ascii=False))
        output, _ = self.process.communicate()
        answers = [line.removeprefix(_ANSWER) for line in output.split("\n") if line.startswith(_ANSWER)]
        if self.process.returncode or not answers:
            raise DbtFailed(" ".join(output.split())[-1500:] or f"nothing, and exited with {self.process.returncode}")
        return json.loads(answers[-1])

    def _send(self, *arguments: str) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # dbt has failed, and `check_tables` reports why
            os.write(self.process.stdin.fileno(), f"{json.dumps([*arguments, *_FLAGS])}\n".encode())


def _used_macros(adapter: str) -> Iterator[str]:
    """Yields the operation and every macro that it uses, as parsing the rest would only cost time.

    The generic tests are left empty, because the operation reads their arguments and never runs them.
    """
    by_call: dict[str, list[str]] = {}
    for file in sorted((package_folder() / "macros").rglob("*.sql")):
        for macro in _MACRO.finditer(file.read_text(encoding="utf-8")):
            if macro[1] == "test":
                yield f"{{% test {macro[2]}(model) %}}{{% set arguments = kwargs %}}{{% endtest %}}"
            else:
                by_call.setdefault(re.sub(f"^(default|{adapter})__", "", macro[2]), []).append(macro[0])
    waiting = ["_check_tables"]
    while waiting:
        for text in by_call.pop(waiting.pop(), ()):
            yield text
            words = {*_PRIVATE.findall(text)}
            prefixes = tuple(re.findall(r"'(_\w+_)' ~", text))  # as in dbt_odcs['_check_' ~ kind]
            waiting += (name for name in by_call if name in words or name.startswith(prefixes))


def require_adapter(adapter: str) -> None:
    with suppress(ModuleNotFoundError):
        if find_spec(f"dbt.adapters.{adapter}") and find_spec("dbt.cli"):
            return
    hint = (
        f"Install dbt-odcs with its `{adapter}` extra, or run `pip install dbt-core dbt-{adapter}`, not beside dbt v2."
    )
    raise CannotProceed.because(NOWHERE, "missing-extra", f"This check needs dbt-core and dbt-{adapter}", hint)


@contextmanager
def temporary_project(adapter: str, environment: Mapping[str, str]) -> Iterator[TemporaryProject]:
    """The user's own DBT_ variables are meant for another project, so dbt does not get them."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    with tempfile.TemporaryDirectory(prefix="dbt-odcs-check-") as folder:
        process = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.dbt_worker"],
            cwd=folder,
            env={**inherited, **environment, **_NO_TELEMETRY, "PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        with process:
            try:
                yield TemporaryProject(Path(folder), adapter, process)
            finally:
                process.kill()
