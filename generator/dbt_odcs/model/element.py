"""What all the parts of a contract have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dbt_odcs.diagnostics import Location
from dbt_odcs.model.options import NO_OPTIONS, Options


class Attribute(NamedTuple):
    """A value as plain JSON-like data, and where it was written."""

    value: Any
    at: Location


class Skipped(NamedTuple):
    """A keyword that promises something that cannot be checked."""

    keyword: str
    at: Location
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Element:
    at: Location
    id: str | None = None
    name: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    # An object's options include those of its contract.
    options: Options = NO_OPTIONS
    # The other custom properties.
    custom: Mapping[str, Attribute] = field(default_factory=dict)
    # Every keyword that has no field of its own, known to the standard or not.
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    skipped: tuple[Skipped, ...] = ()
    locations: Mapping[str, Location] = field(default_factory=dict)

    def where(self, keyword: str) -> Location:
        return self.locations.get(keyword, self.at)
