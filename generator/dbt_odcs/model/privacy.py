"""The one definition of sensitive: a classification or tag that holds an entry of the setting `sensitive`."""

import re
from collections.abc import Iterable

from dbt_odcs.model.contract import Column
from dbt_odcs.model.settings import Settings

_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def is_sensitive(column: Column, settings: Settings) -> bool:
    """A column is as sensitive as any of its fields."""
    return any_sensitive(labels_of(column), settings)


def any_sensitive(labels: Iterable[str], settings: Settings) -> bool:
    """For classifications and tags, from a contract or from dbt's own YAML."""
    return any(holds(label, entry) for label in labels for entry in settings.sensitive)


def labels_of(column: Column) -> list[str]:
    """The classifications and tags of a column and of its fields, its own classification first."""
    labels = []
    for part in column.walk():
        dbt_tags = part.options.config.get("tags") or []
        labels += [part.classification, *part.tags, *(dbt_tags if isinstance(dbt_tags, list) else [dbt_tags])]
    return [str(label) for label in labels if label]


def holds(label: str, entry: str) -> bool:
    """By whole words: `containsPII` and `pii:email` hold `pii`, and `piix` and `non-pii` do not."""
    wanted = _words(entry)
    pattern = f"(?<! no)(?<! non)(?<! not){wanted}"
    return bool(wanted.strip()) and any(
        re.search(pattern, _words(each)) for each in (label, _CAMEL_BREAK.sub(" ", label))
    )


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.lower()))} "
