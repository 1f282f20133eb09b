"""Recognises what `datacontract dbt sync` has written into an entry."""

from collections.abc import Mapping, Sequence
from typing import Any

from dbt_odcs.adopt.entries import Entry, split_test
from dbt_odcs.model import Table

MARK = "datacontract_cli"  # its key under `meta`
TESTS_FOLDER = "datacontract_cli"


def marks_of(config: Mapping[str, Any]) -> Mapping[str, Any]:
    meta = config.get("meta")
    marks = meta.get(MARK) if isinstance(meta, dict) else None
    return marks if isinstance(marks, dict) else {}


def config_without_marks(config: Mapping[str, Any]) -> dict[str, Any]:
    if not marks_of(config):
        return dict(config)
    meta = {key: value for key, value in config["meta"].items() if key != MARK}
    return {key: meta if key == "meta" else value for key, value in config.items() if key != "meta" or meta}


def drop_copied_descriptions(entry: Entry, versions: Sequence[Table]) -> None:
    """Drops the descriptions that `datacontract dbt sync` copied to all of a model's versions from one contract."""
    if marks_of(entry.config) and len(versions) > 1:
        copies = {tuple(each.description.split()) for table in versions for each in (table, *table.columns)}
        for described in (entry, *entry.columns.values()):
            if tuple(described.description.split()) in copies:
                described.description = ""


def own_tests(tests: Sequence[Any], has_contract: bool) -> list[Any]:
    """Leaves out the tests that `datacontract dbt sync` made from a clause, which the contract now enforces itself."""
    configs = ((split_test(test) or ("", {}))[1].get("config") or {} for test in tests)
    is_made = (has_contract and marks_of(config).get("generated") is True for config in configs)
    return [_without_marks(test) for test, made in zip(tests, is_made, strict=True) if not made]


def _without_marks(test: Any) -> Any:
    """The test as a person would have written it."""
    name, body = split_test(test) or ("", {})
    if not marks_of(body.get("config") or {}):
        return test
    body = {**body, "config": config_without_marks(body["config"])}
    if str(body.get("description")).startswith("Check that "):
        del body["description"]
    if not body["config"]:
        del body["config"]
    return {name: body} if body else name
