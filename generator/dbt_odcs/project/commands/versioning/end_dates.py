"""Finds and sets the end dates in a contract's text."""

from datetime import date

from dbt_odcs.model import Contract, ServiceLevelKind
from dbt_odcs.odcs.durations import parse_moment
from dbt_odcs.odcs.editing.parts import Part
from dbt_odcs.odcs.service_levels import kind_named

_END_DATES = (ServiceLevelKind.END_OF_SUPPORT, ServiceLevelKind.END_OF_LIFE)


def remove_end_dates(document: Part, contract: Contract) -> None:
    for level in _end_dates(document, contract):
        document.remove("slaProperties", level if len(document.node["slaProperties"]) > 1 else None)


def end_no_sooner_than(document: Part, contract: Contract, earliest: date) -> date:
    """Sets the end date, and returns the one that applies.

    A later date that was already announced stays, as readers rely on it.
    """
    ends: dict[ServiceLevelKind, list[date]] = {kind: [] for kind in _END_DATES}
    for level in _end_dates(document, contract):
        moment = parse_moment(str(level.node.get("value")).strip())
        day = date(moment.year, moment.month, moment.day) if isinstance(moment, date) else None
        if day is None or day < earliest:
            level.set("value", (day := earliest).isoformat())
        ends[kind_named(level.node["property"])].append(day)
    if days := next(filter(None, ends.values()), None):
        return min(days)
    document.add("slaProperties", {"property": "endOfSupport", "value": earliest.isoformat()})
    return earliest


def _end_dates(document: Part, contract: Contract) -> list[Part]:
    """Finds the end dates of the whole contract."""
    of_elements = {level.at for level in contract.service_levels if level.table}
    entries = (each for each in document.parts("slaProperties") if each.node.at not in of_elements)
    return [each for each in entries if kind_named(each.node.get("property", "")) in _END_DATES]
