"""Writes the macros' copy of the tables that the generator owns: `python generator/tests/macro_tables.py`."""

import textwrap
from pathlib import Path

from dbt_odcs.model.formats import STRING_FORMATS, TEXT_SHAPES, TIME_PATTERNS
from dbt_odcs.odcs.durations import MONTHS_IN, SECONDS_IN

FILE = Path(__file__).resolve().parents[2] / "macros" / "engine" / "generated_tables.sql"
_MACRO = "{#- %s -#}\n{%% macro %s() %%}\n  {%% do return({\n%s\n  }) %%}\n{%% endmacro %%}\n"
_UNITS = {
    **{unit: (0, int(seconds * 1000)) for unit, seconds in SECONDS_IN.items()},
    **{unit: (months, 0) for unit, months in MONTHS_IN.items()},
}
_TABLES = (
    ("_format_patterns", "What each string format accepts. A pattern must match the whole value.", STRING_FORMATS),
    ("_time_patterns", "These accept only real dates and times, so a cast behind them cannot fail.", TIME_PATTERNS),
    ("_text_shapes", "Text in upper case that reads as each logical type.", TEXT_SHAPES),
    ("_duration_units", "The months and the milliseconds in each unit of a duration.", _UNITS),
)


def text():
    macros = (_MACRO % (comment, name, _entries(table)) for name, comment, table in _TABLES)
    return "{#- Written by generator/tests/macro_tables.py. Do not edit. -#}\n\n\n" + "\n\n".join(macros)


def _entries(table):
    if table is _UNITS:
        line = " ".join(f"{unit!r}:~({months},~{milliseconds})," for unit, (months, milliseconds) in table.items())
        return textwrap.indent(textwrap.fill(line, 116), "    ").replace("~", " ")
    return "\n".join(f"    {name!r}: {_long_string(pattern)}," for name, pattern in table.items())


def _long_string(value):
    return "\n      ~ ".join(repr(value[start : start + 96]) for start in range(0, len(value), 96))


if __name__ == "__main__":
    FILE.write_text(text(), encoding="utf-8")
