"""Writes data and prose so that a contract's text stays text."""

import json
import re
from decimal import Decimal
from typing import Any

import yaml

from dbt_odcs.exports.ledger import Inexpressible


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    # Readers of YAML 1.2 take more for a number than PyYAML does, such as `1e3` and `0o7`.
    style = "|" if "\n" in text else "'" if re.fullmatch(r"[-+.]?[0-9][\w.+-]*", text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(text), style)


_Dumper.add_multi_representer(str, _represent_text)
_Dumper.add_representer(str, _represent_text)


def yaml_text(header: str, data: Any) -> str:
    return f"# {header}\n" + yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**20)


def json_text(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def json_number(number: Decimal) -> int | float:
    if number == number.to_integral_value() and number.adjusted() < 1000:
        return int(number)
    if Decimal(repr(float(number))) != number:
        raise Inexpressible(f"{number} has more digits than a JSON number keeps")
    return float(number)


def printable_lines(text: str) -> list[str]:
    return [re.sub(r"[\x00-\x1f\x7f\ufeff]", " ", line).rstrip() for line in text.strip().splitlines()]


def one_line(text: str) -> str:
    return " ".join(" ".join(printable_lines(text)).split())


def present(**entries: Any) -> dict[str, Any]:
    """The entries that are not empty."""
    return {key: value for key, value in entries.items() if value}
