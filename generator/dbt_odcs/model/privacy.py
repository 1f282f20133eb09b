"""The one definition of sensitive: a classification or tag that holds an entry of `sensitive` or `masking`."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from dbt_odcs.model.contract import Column, Contract, Table
from dbt_odcs.model.settings import MASK_KEYS, Settings

ACCESS = ("masked", "read", "write")  # of a role, least first
TABLE_MASKS = ("policy_tags", "column_mask")  # a view cannot have these
_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def is_sensitive(column: Column, settings: Settings) -> bool:
    """A column is as sensitive as any of its fields."""
    return any_sensitive(labels_of(column), settings)


def has_sensitive(table: Table, settings: Settings) -> bool:
    return any(is_sensitive(column, settings) for column in table.columns)


def any_sensitive(labels: Iterable[str], settings: Settings) -> bool:
    """For classifications and tags, from a contract or from dbt's own YAML."""
    return any(holds(label, entry) for label in labels for entry in (*settings.sensitive, *settings.masking))


def labels_of(column: Column) -> list[str]:
    """The classifications and tags of a column and of its fields, its own classification first."""
    labels = ((part.classification, _class_in_meta(part), *tags_of(part)) for part in column.walk())
    return [label for own in labels for label in own if label]


def _class_in_meta(column: Column) -> str:
    meta = column.options.config.get("meta")
    return str(meta.get("classification") or "") if isinstance(meta, dict) else ""


def tags_of(column: Column) -> list[str]:
    return [*column.tags, *map(str, _listed(column.options.config.get("tags")))]


def config_without_masks(column: Column) -> dict[str, Any]:
    return {key: value for key, value in column.options.config.items() if key not in MASK_KEYS}


def masks_for(column: Column, settings: Settings) -> dict[str, Any]:
    """Returns a column's masks.

    Each key comes from the first matching entry of `masking` that has it, unless the column's own `config` sets it.
    """
    labels, found = labels_of(column), dict[str, Any]()
    for entry, masks in settings.masking.items():
        if any(holds(label, entry) for label in labels):
            found = {**masks, **found}
    found |= {key: value for key, value in column.options.config.items() if key in MASK_KEYS}
    return {key: value for key, value in found.items() if value}


def holds(label: str, entry: str) -> bool:
    """Whether a label contains the entry as a whole word.

    `containsPII` and `pii:email` contain `pii`, but `piix` and `non-pii` do not.
    """
    wanted = _words(entry)
    pattern = f"(?<! no)(?<! non)(?<! not){wanted}"
    return bool(wanted.strip()) and any(
        re.search(pattern, _words(each)) for each in (label, _CAMEL_BREAK.sub(" ", label))
    )


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.lower()))} "


class Role(NamedTuple):
    name: str
    access: str  # in lower case


def roles_of(contract: Contract) -> list[Role]:
    written = contract.attributes["roles"].value if "roles" in contract.attributes else []
    entries = (each if isinstance(each, dict) else {"role": each} for each in _listed(written))
    return [
        Role(str(each.get("role") or "").strip(), str(each.get("access") or "").strip().lower()) for each in entries
    ]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
