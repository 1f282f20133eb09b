"""Reads the settings `masking` and `hash_key_table`. Their names become SQL, so each must look like one."""

import re
from collections import OrderedDict
from typing import Any

from dbt_odcs.model.checks import VARIABLE
from dbt_odcs.odcs.fields import Fields

_PART = r"[^\W\d][\w$]*"
_NAME = rf"{_PART}(\.{_PART}){{0,2}}", "a name such as `governance.policies.mask_text`"
_TAG = r"projects/[\w.:-]+/locations/[\w-]+/taxonomies/\w+/policyTags/\w+|x", "a policy tag's whole `projects/…` name"
_TEXT = r"[^'\\]*", "text without quotes"


def read_masking(fields: Fields, key: str) -> dict[str, dict[str, Any]]:
    """Reads each classification's mask keys. The first entry that matches wins, so their order is kept for `diff`."""
    entries, masking = fields.mapping(key), OrderedDict()
    for label in entries.node if entries else ():
        if entries and (entry := entries.mapping(label)):
            entry.reject_unknown(("policy_tag", "masking_policy", "column_mask", "column_tags"), "masking setting")
            tags = entry.mapping("column_tags")
            tag, function = _text(entry, "policy_tag", *_TAG), _text(entry, "column_mask", *_NAME)
            masks = {
                "policy_tags": tag and [tag],
                "masking_policy": _text(entry, "masking_policy", *_NAME),
                "column_mask": function and {"function": function},
                "databricks_tags": tags and {str(name): _text(tags, name, *_TEXT) or "" for name in tags.node},
            }
            masking[str(label)] = {name: value for name, value in masks.items() if value}
    return masking


def read_table_name(fields: Fields, key: str) -> str | None:
    name = fields.text(key)
    if name and not re.fullmatch(rf"{_PART}\.{_PART}", name):
        fields.wrong(key, "a schema and a table, such as `secrets.hash_key`")
        return None
    return name


def _text(fields: Fields, key: str, pattern: str, expected: str) -> str | None:
    text = fields.text(key)
    if text and not re.fullmatch(pattern, VARIABLE.sub("x", text).replace("{type}", "x")):
        fields.wrong(key, expected)
        return None
    return text
