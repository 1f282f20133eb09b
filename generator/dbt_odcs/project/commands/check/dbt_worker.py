"""The dbt process of `check`. It runs one dbt command for each line of its input, and parses the project only once."""

import gc
import json
import os
import sys
from typing import Any


def main() -> None:
    gc.disable()  # the process is short, and collecting takes a fifth of its time
    from dbt.cli.main import dbtRunner

    _parse_each_macro_once()
    runner = dbtRunner()
    for line in sys.stdin:
        done = runner.invoke(json.loads(line))
        if not done.success:
            sys.exit(str(done.exception or ""))
        runner.manifest = runner.manifest or done.result  # type: ignore[assignment]
    sys.stdout.flush()
    os._exit(0)  # freeing dbt's objects one by one would only cost time


def _parse_each_macro_once() -> None:
    """dbt has Jinja parse every macro twice, and only reads the trees. That is a fifth of a small check."""
    from jinja2 import Environment

    parse, trees = Environment.parse, dict[str, Any]()

    def parse_once(environment: Environment, source: str) -> Any:
        return trees.get(source) or trees.setdefault(source, parse(environment, source))

    Environment.parse = parse_once  # type: ignore[assignment, method-assign]


if __name__ == "__main__":
    main()
