"""The dbt process of `check`. It runs one dbt command for each line of its input, and parses the project only once."""

import gc
import json
import os
import re
import sys
from typing import Any

from mashumaro.config import BaseConfig

_OPENING_TAG = re.compile(r"(?s)\s*\{%-?\s*(macro|materialization)\s.*?%\}")


def main() -> None:
    gc.disable()  # the process is short, and collecting takes a fifth of its time
    BaseConfig.lazy_compilation = True  # dbt defines hundreds of classes that a check never serializes
    from dbt.cli.main import dbtRunner

    _parse_only_signatures()
    _skip_slow_diagnostics()
    runner = dbtRunner()
    for line in sys.stdin:
        done = runner.invoke(json.loads(line))
        if not done.success:
            sys.exit(str(done.exception or ""))
        runner.manifest = runner.manifest or done.result  # type: ignore[assignment]
    sys.stdout.flush()
    os._exit(0)  # freeing dbt's objects one by one would only cost time


def _parse_only_signatures() -> None:
    """dbt parses the body of every macro to learn what it calls, which takes a third of a small check. An operation
    needs none of that, as it can call any macro, and a macro is compiled from its own text at its first call."""
    from jinja2 import Environment

    parse = Environment.parse
    signatures: dict[str, Any] = {}  # dbt asks for each twice

    def parse_signature(environment: Environment, source: str, *more: Any, **named: Any) -> Any:
        tag = _OPENING_TAG.match(source)
        if not tag or "get_where_subquery" in tag[0]:  # dbt follows that one's calls while it parses a test
            return parse(environment, source, *more, **named)
        if tag[0] not in signatures:
            signatures[tag[0]] = parse(environment, f"{tag[0]}{{% end{tag[1]} %}}")
        return signatures[tag[0]]

    Environment.parse = parse_signature  # type: ignore[assignment, method-assign]


def _skip_slow_diagnostics() -> None:
    """dbt builds JSON Schemas to validate the project's files, which are generated here. It also walks the call stack
    to name the origin of each behavior flag, for warnings that nobody sees."""
    from dbt_common.behavior_flags import BehaviorFlagRendered
    from dbt_common.dataclass_schema import dbtClassMixin

    dbtClassMixin.validate = classmethod(lambda *_: None)  # type: ignore[assignment, method-assign]
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")  # type: ignore[method-assign]


if __name__ == "__main__":
    main()
