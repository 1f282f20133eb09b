"""Converts service levels."""

from dbt_odcs.odcs.document import Map, Plain, Seq, entries_of, list_of, mapping_of
from dbt_odcs.odcs.fields import parse_flag
from dbt_odcs.odcs.legacy.drafts import Draft, text_of

_VALUE_KEYS = ("value", "threshold", "period", "percentage", "interval", "cron", "time", "description")
_INTERVALS = {"hourly": "1h", "daily": "1d", "weekly": "1w", "monthly": "1mo", "quarterly": "3mo", "yearly": "1y"}
_DESCRIPTIVE_KEYS = "type cron interval time responseTime recoveryTime recoveryPoint unlimited"
_ELEMENT_KEYS = {"timestampField": "element", "column": "element"}


def convert_service_levels(contract: Draft) -> None:
    levels = contract.get("slaProperties")
    if isinstance(levels, Seq):
        contract.node["slaProperties"] = list_of(levels.at, ((_listed(e, contract), at) for e, at in levels.located()))
    elif isinstance(levels, Map) and not levels.keys() & {"property", "value"}:
        contract.mark("slaProperties")
        contract.node["slaProperties"] = _by_name(levels, contract)
    for key in ("servicelevels", "serviceLevels", "sla"):
        if isinstance(contract.get(key), Map):
            converted = _by_name(contract.get(key), contract)
            place = ("slaProperties", None, contract.node.where(key))
            contract.replace(key, [place])
            for level, at in converted.located():
                contract.append("slaProperties", level, at)


def _listed(entry: object, contract: Draft) -> object:
    if not isinstance(entry, Map):
        return entry
    level = Draft(entry, contract.context)
    level.rename(_ELEMENT_KEYS if "value" in entry else {**_ELEMENT_KEYS, "threshold": "value"})
    return level.node


def _by_name(levels: Map, contract: Draft) -> Seq:
    converted = Seq(levels.at)
    for name, body, at in entries_of(levels):
        own = entries_of(body) if isinstance(body, Map) else [("value", body, at)]
        level = Draft(mapping_of(at, [("property", name, at), *own]), contract.context)
        _convert(level, name)
        converted.add(level.node, at)
    return converted


def _convert(level: Draft, name: str) -> None:
    if parse_flag(level.text("unlimited")):
        level.keep_as_custom(["period"])
        level.node.put("value", Plain("unlimited"), level.node.where("unlimited"))
    key = next((key for key in _VALUE_KEYS if level.get(key) is not None), None)
    if key == "description":
        level.put("value", level.get(key), level.node.where(key))
    elif key not in (None, "value"):
        level.rename({str(key): "value"})
    if name == "frequency" and (interval := _INTERVALS.get(text_of(level.get("value")).lower())):
        level.add_custom("interval", level.get("value"), level.node.where("value"))
        level.node["value"] = Plain(interval)
    if name == "latency" and level.context.is_specification:
        # In that specification, latency is the delay between two columns of a row. In ODCS it is the age of the newest
        # row.
        level.node["property"] = Plain("processingLatency")
        level.keep_as_custom(["sourceTimestampField", "processedTimestampField"])
    level.rename(_ELEMENT_KEYS)
    level.keep_as_custom(_DESCRIPTIVE_KEYS.split())
