"""Reads and validates `vars: dbt_odcs:`."""

import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.dialects import DIALECTS
from dbt_odcs.model.settings import ExportTarget, Route, Settings, Tolerance, Waiver
from dbt_odcs.odcs.document import Map
from dbt_odcs.odcs.durations import parse_moment
from dbt_odcs.odcs.fields import Fields
from dbt_odcs.odcs.options import COMPATIBILITY, ON_VIOLATION, read_schema_name, read_share
from dbt_odcs.project.files.mask_settings import read_masking, read_table_name

_RUN_TIME = (
    "service_levels",
    "on_violation",
    "max_quarantined_percent",
    "holding_schema",
    "hash_key_table",
    "quarantine_retention_days",
    "tolerances",
    "history",
    "history_retention_days",
)


def read_settings(project_file: Map, diagnostics: Diagnostics) -> Settings:
    variables = Fields(project_file, diagnostics).mapping("vars")
    fields = variables.mapping("dbt_odcs") if variables else None
    if fields is None:
        return Settings()
    return Settings(**_read(fields, tuple(_READERS), "setting"), locations=fields.node.key_at)


def _read(fields: Fields, known: tuple[str, ...], what: str) -> dict[str, Any]:
    fields.reject_unknown(known, what)
    values = {}
    for key in filter(known.__contains__, fields.node):
        if key != "targets" and _holds_jinja(fields.node[key]):
            hint = "dbt does not render it here. To differ by target, use `targets: {dev: {...}}`."
            fields.diagnostics.error(fields.where(key), "invalid-value", f"The setting `{key}` holds Jinja", hint)
        elif fields.node[key] is not None and (value := _READERS[key](fields, key)) is not None:
            values[key] = value
    return values


def _holds_jinja(value: object) -> bool:
    if isinstance(value, dict):
        return any(_holds_jinja(item) for key, item in value.items() if key not in ("reason", "clause", "to"))
    if isinstance(value, list):
        return any(map(_holds_jinja, value))
    return isinstance(value, str) and ("{{" in value or "{%" in value)


def _adapters(fields: Fields, key: str) -> tuple[str, ...]:
    """An unsupported name is refused by the commands that need a warehouse."""
    return tuple(name.lower() for name in fields.names(key))


def _targets(fields: Fields, key: str) -> dict[str, dict[str, Any]]:
    targets = fields.mapping(key)
    if targets is None:
        return {}
    return {
        name: _read(target, _RUN_TIME, "per-target setting")
        for name in targets.node
        if (target := targets.mapping(name))
    }


def _target_percent(fields: Fields, key: str) -> float | None:
    limit = fields.limit(key)
    if limit is not None and (isinstance(limit, str) or not 0 < limit < 100):
        fields.wrong(key, "a number above 0 and below 100")
        return None
    return None if limit is None else float(limit)


def _waivers(fields: Fields, key: str) -> tuple[Waiver, ...]:
    waivers = []
    for entry in fields.mappings(key):
        entry.reject_unknown(("rule", "element", "subject", "to", "reason", "expires"), "waiver setting")
        expires = _expiry(entry)
        if entry.require("rule", "element", "reason"):
            rule, element, reason = (entry.text(part) or "" for part in ("rule", "element", "reason"))
            waivers.append(Waiver(rule, element, reason, expires, entry.at, entry.text("subject"), entry.text("to")))
    return tuple(waivers)


def _tolerances(fields: Fields, key: str) -> tuple[Tolerance, ...]:
    tolerances = []
    for entry in fields.mappings(key):
        entry.reject_unknown(("model", "clause", "max_rows", "expires", "reason"), "tolerance setting")
        expires, max_rows = _expiry(entry), entry.count("max_rows")
        if entry.require("model", "clause", "expires", "reason") and expires:
            model, clause, reason = (entry.verbatim(part) or "" for part in ("model", "clause", "reason"))
            tolerances.append(Tolerance(model, clause, max_rows, expires, reason.strip(), entry.at))
    return tuple(tolerances)


def _expiry(entry: Fields) -> date | None:
    moment = parse_moment(entry.text("expires") or "")
    if isinstance(moment, date):
        return moment.date() if isinstance(moment, datetime) else moment
    if entry.text("expires"):
        entry.wrong("expires", "a date such as 2030-01-31")
    return None


def _exports(fields: Fields, key: str) -> tuple[ExportTarget, ...]:
    exports = []
    for entry in fields.mappings(key):
        entry.reject_unknown(("format", "out", "adapter"), "export setting")
        if entry.require("format", "out"):
            adapter = entry.choice("adapter", DIALECTS)
            exports.append(ExportTarget(entry.keyword("format") or "", entry.text("out") or "", adapter, entry.at))
    return tuple(exports)


def _alerts(fields: Fields, key: str) -> tuple[Route, ...]:
    routes = []
    for entry in fields.mappings(key):
        entry.reject_unknown(("url_env", "owner"), "alert setting")
        if not (entry.require("url_env") and (name := entry.text("url_env"))):
            continue
        if re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name):
            routes.append(Route(name, entry.text("owner"), entry.at))
        else:  # it may be the address itself, so it is not shown
            message = "`url_env` must be the name of an environment variable"
            hint = "Write a name such as CHECKOUT_ALERTS, with no `$`, and keep the address in that variable."
            fields.diagnostics.error(entry.where("url_env"), "invalid-value", message, hint)
    return tuple(routes)


def _site_url(fields: Fields, key: str) -> str | None:
    url = fields.text(key)
    if url and not re.fullmatch(r"https?://[^\s<>?#]+", url):
        fields.wrong(key, "the address of the report's folder, such as https://data.example.com/contracts")
        return None
    return url and url.removesuffix("/index.html").rstrip("/")


_READERS: dict[str, Callable[[Fields, str], Any]] = {
    "contract_paths": Fields.names,
    "exclude_paths": Fields.names,
    "adapters": _adapters,
    "constraints": Fields.flag,
    "key_constraints": Fields.flag,
    "between_includes_bounds": Fields.flag,
    "compatibility": lambda fields, key: fields.choice(key, COMPATIBILITY),
    "deprecation_window_days": Fields.count,
    "expectation_paths": Fields.names,
    "waivers": _waivers,
    "disabled_rules": Fields.names,
    "exports": _exports,
    "alerts": _alerts,
    "site_url": _site_url,
    "sensitive": Fields.names,
    "masking": read_masking,
    "hash_key_table": read_table_name,
    "service_levels": lambda fields, key: fields.choice(key, ("error", "warn")),
    "on_violation": lambda fields, key: fields.choice(key, ON_VIOLATION),
    "max_quarantined_percent": read_share,
    "holding_schema": read_schema_name,
    "quarantine_retention_days": Fields.count,
    "tolerances": _tolerances,
    "history": Fields.flag,
    "history_retention_days": Fields.count,
    "compliance_window_days": Fields.count,
    "compliance_target_percent": _target_percent,
    "targets": _targets,
}
