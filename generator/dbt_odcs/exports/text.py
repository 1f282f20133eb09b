"""Writes data and prose so that a contract's text stays text."""

import json
import re
from decimal import Decimal
from typing import Any

from dbt_odcs.exports.ledger import Inexpressible
from dbt_odcs.odcs.yaml_text import lines_of


def yaml_text(header: str, data: Any) -> str:
    return "".join(f"{line}\n" for line in (f"# {header}", *(lines_of(data) if data else [json.dumps(data)])))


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
