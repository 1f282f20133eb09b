"""Names that are made from users' text."""

import hashlib
import re


def slug(text: str) -> str:
    return re.sub(r"\W+", "_", text).strip("_").lower()


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]
