"""Lists the private macros, so that `dbt docs` hides them: `python generator/tests/private_macros.py`."""

import re
from pathlib import Path

MACROS = Path(__file__).resolve().parents[2] / "macros"
FILE = MACROS / "private_macros.yml"
_HEADER = "# Written by generator/tests/private_macros.py. Do not edit.\nversion: 2\nmacros:\n"
_PRIVATE = re.compile(r"\{%-? macro ((?:[a-z]+__)?_\w+)\(")  # with the adapter's name where it is dispatched


def text():
    names = (name for file in MACROS.rglob("*.sql") for name in _PRIVATE.findall(file.read_text(encoding="utf-8")))
    return _HEADER + "".join(f"  - {{name: {name}, docs: {{show: false}}}}\n" for name in sorted(names))


if __name__ == "__main__":
    FILE.write_text(text(), encoding="utf-8")
