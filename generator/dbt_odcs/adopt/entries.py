"""A model's or source table's hand-written YAML, in one spelling, with its Jinja unrendered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from dbt_odcs.diagnostics import CannotProceed, Location

CANNOT_ADOPT = "cannot-adopt"

_SHARED = ("name", "description", "config", "constraints", "tests", "data_tests")
# The keys that dbt also accepts outside `config`, where they belonged before 1.10.
_MODEL_CONFIG = ("meta", "tags", "docs", "group", "access", "contract")
_TABLE_CONFIG = ("meta", "tags", "freshness", "loaded_at_field", "loaded_at_query")
_MODEL_KEYS = (*_SHARED, *_MODEL_CONFIG, "columns", "versions", "latest_version", "deprecation_date")
_VERSION_KEYS = (*_SHARED, *_MODEL_CONFIG, "columns", "v", "defined_in", "deprecation_date")
_TABLE_KEYS = (*_SHARED, *_TABLE_CONFIG, "columns", "identifier", "quoting")
_COLUMN_KEYS = (*_SHARED, "meta", "tags", "data_type", "quote")


@dataclass(frozen=True, slots=True)
class Written:
    """An entry as dbt's YAML loader gives it."""

    at: Location
    data: Mapping[str, Any]
    source: Mapping[str, Any] = field(default_factory=dict)  # the keys of a table's source, without `tables`


@dataclass(slots=True, kw_only=True)
class Entry:
    """One version of a model, a source table, or a column."""

    name: str = ""
    description: str = ""
    resolved: str = ""  # the description as dbt rendered it
    config: dict[str, Any] = field(default_factory=dict)
    constraints: list[dict[str, Any]] = field(default_factory=list)
    tests: list[Any] = field(default_factory=list)
    columns: "dict[str, Entry]" = field(default_factory=dict)  # by name in lower case
    fields: "list[Entry]" = field(default_factory=list)  # of its structs, named as in `address.zip`
    extras: dict[str, Any] = field(default_factory=dict)  # the keys that a contract has no place for
    data_type: str | None = None
    quote: bool | None = None
    end_date: str | None = None
    identifier: str | None = None


def refusal(at: Location, message: str, hint: str) -> CannotProceed:
    """The error for a node that no contract can describe. `--all` skips such a node."""
    return CannotProceed.because(at, CANNOT_ADOPT, message, hint)


def as_json_data(value: Any) -> Any:
    """Converts YAML 1.1's dates, and keys that are not text, to values that JSON has."""
    if isinstance(value, dict):
        return {str(key): as_json_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json_data(item) for item in value]
    return value.isoformat() if isinstance(value, date) else value


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [] if value is None else [value]


def split_test(test: Any) -> tuple[str, dict[str, Any]] | None:
    """A test's name and its other keys, from any of dbt's three spellings. None if it is none of them."""
    test = {test: {}} if isinstance(test, str) else test
    if not isinstance(test, dict) or not (len(test) == 1 or "test_name" in test):
        return None
    name, body = (test["test_name"], test) if "test_name" in test else next(iter(test.items()))
    body = body or {}
    if not isinstance(body, dict) or not all(isinstance(body.get(key) or {}, dict) for key in ("arguments", "config")):
        return None
    return str(name), {key: value for key, value in body.items() if key != "test_name"}


def written_versions(written: Written) -> list[str]:
    return [str(version.get("v")) for version in _mappings(written.data, "versions", written.at)]


def read_model(written: Written, version: str | None) -> Entry:
    """Reads one version of a model, including what it inherits by dbt's rules."""
    data, at = written.data, written.at
    entry = _entry(data, _MODEL_KEYS, _MODEL_CONFIG, at)
    columns = _mappings(data, "columns", at)
    own = next((each for each in _mappings(data, "versions", at) if str(each.get("v")) == version), None)
    if own is not None:
        override, listed = _entry(own, _VERSION_KEYS, _MODEL_CONFIG, at), _mappings(own, "columns", at)
        selector = next((each for each in listed if "include" in each), {"include": "*"})
        columns = [column for column in columns if _is_included(column.get("name"), selector)]
        columns += [column for column in listed if column is not selector]
        entry.extras |= override.extras
        entry.description = override.description or entry.description
        entry.config = _inherit(entry.config, override.config)
        entry.constraints = override.constraints or entry.constraints
        entry.end_date = override.end_date or entry.end_date
        if own.get("data_tests") is not None or own.get("tests"):
            entry.tests = override.tests
    entry.columns = _columns(columns, at)
    return entry


def read_source_table(written: Written) -> Entry:
    data, at = written.data, written.at
    entry = _entry(data, _TABLE_KEYS, _TABLE_CONFIG, at)
    quoting = _mapping(data, "quoting", at)
    if quoting.keys() - {"identifier"}:
        message = f"A contract cannot hold how the database or schema of `{entry.name}` alone is quoted"
        raise refusal(at, message, "Move that part of `quoting` up to the source.")
    entry.quote, entry.identifier = quoting.get("identifier"), data.get("identifier")
    entry.columns = _columns(_mappings(data, "columns", at), at)
    return entry


def _entry(data: Mapping[str, Any], known: tuple[str, ...], config_keys: tuple[str, ...], at: Location) -> Entry:
    name = str(data.get("name") or data.get("v") or "")
    config = dict(_mapping(data, "config", at))
    for key in (key for key in config_keys if key in data):
        if key == "tags":
            config[key] = [*as_list(data[key]), *as_list(config.get(key))]
        elif key == "meta":
            config[key] = {**_mapping(data, key, at), **_mapping(config, key, at)}
        elif data[key] is not None or key == "freshness":  # a null switches the source's freshness off
            config.setdefault(key, data[key])
    return Entry(
        name=name,
        description=str(data.get("description") or ""),
        config=config,
        extras={key: value for key, value in data.items() if key not in known and value is not None},
        constraints=_mappings(data, "constraints", at),
        tests=[*as_list(data.get("tests")), *as_list(data.get("data_tests"))],
        data_type=data.get("data_type") and str(data["data_type"]),
        quote=data.get("quote"),
        end_date=data.get("deprecation_date") and str(data["deprecation_date"]),
    )


def _columns(listed: list[dict[str, Any]], at: Location) -> dict[str, Entry]:
    """Of a column that is listed twice, dbt keeps the later description and the tests of both."""
    columns: dict[str, Entry] = {}
    for data in listed:
        column = _entry(data, _COLUMN_KEYS, ("meta", "tags"), at)
        column.name = column.name.strip('"`')
        if earlier := columns.get(column.name.lower()):
            column.description = column.description or earlier.description
            column.config, column.extras = earlier.config | column.config, earlier.extras | column.extras
            column.tests = [*earlier.tests, *column.tests]
        columns[column.name.lower()] = column
    return columns


def _is_included(name: object, selector: Mapping[str, Any]) -> bool:
    included = selector["include"] in ("*", "all") or name in as_list(selector["include"])
    return included and name not in as_list(selector.get("exclude"))


def _inherit(model: Any, version: Any) -> Any:
    if isinstance(model, dict) and isinstance(version, dict):
        return model | {key: _inherit(model.get(key), value) for key, value in version.items()}
    return [*version, *model] if isinstance(model, list) and isinstance(version, list) else version


def _mapping(data: Mapping[str, Any], key: str, at: Location) -> dict[str, Any]:
    value = data.get(key) or {}
    if not isinstance(value, dict):
        raise _misshapen(key, "a mapping", at)
    return value


def _mappings(data: Mapping[str, Any], key: str, at: Location) -> list[dict[str, Any]]:
    value = data.get(key) or []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise _misshapen(key, "a list of mappings", at)
    return list(value)


def _misshapen(key: str, shape: str, at: Location) -> CannotProceed:
    hint = "Correct it until `dbt parse` passes."
    return CannotProceed.because(at, "invalid-value", f"In this entry, `{key}` must be {shape}", hint)
