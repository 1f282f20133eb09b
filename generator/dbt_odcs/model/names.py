"""Names that are made from users' text."""

import hashlib
import re

COMPANION_SUFFIXES = (".dbt.yml", ".dbt.yaml")


def slug(text: str) -> str:
    return re.sub(r"\W+", "_", text).strip("_").lower()


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def companion_stem(path: str) -> str:
    """What the paths of a contract and of the dbt YAML beside it share."""
    return re.sub(r"(\.odcs|\.dbt)?\.\w+$", "", path)
