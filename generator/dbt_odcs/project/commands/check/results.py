"""What `check` found out about one clause."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dbt_odcs.diagnostics import Location
from dbt_odcs.model import Table

ROWS_SHOWN = 5
MASK = "***"


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    table: Table
    clause: str  # its id
    status: str  # pass, warn, fail or skipped
    at: Location
    message: str | None = None
    hint: str = ""
    measured: object = None
    columns: tuple[str, ...] = ()  # the top-level ones that it is about
    rows: Sequence[Mapping[str, str | None]] = ()  # the first that breach it, with sensitive columns masked

    @property
    def is_breach(self) -> bool:
        return self.status in ("fail", "warn")
