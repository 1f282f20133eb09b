"""The project's settings, from `vars: dbt_odcs:` in dbt_project.yml."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Any

from dbt_odcs.diagnostics import Location
from dbt_odcs.model.options import ChangeClass

SENSITIVE = ("confidential", "personal", "phi", "pii", "private", "restricted", "secret", "sensitive")
# The keys of a column that mask it, and the warehouse of each.
MASK_KEYS = {
    "policy_tags": "bigquery",
    "masking_policy": "snowflake",
    "column_mask": "databricks",
    "databricks_tags": "databricks",
}


@dataclass(frozen=True, slots=True)
class Waiver:
    rule: str
    element: str
    reason: str
    expires: date | None
    at: Location = field(compare=False)
    subject: str | None = None  # the keyword, rule or service level that changes
    to: str | None = None  # its new value


@dataclass(frozen=True, slots=True)
class Tolerance:
    model: str  # `orders`, `orders.v2` or `source.table`
    clause: str
    max_rows: int | None
    expires: date  # its last day, in UTC
    reason: str
    at: Location = field(compare=False)
    target: str | None = None


@dataclass(frozen=True, slots=True)
class ExportTarget:
    format: str
    out: str
    adapter: str | None
    at: Location


@dataclass(frozen=True, slots=True)
class Route:
    url_env: str  # the variable that holds the addresses
    owner: str | None  # None for every contract
    at: Location = field(compare=False)

    def takes(self, owner: str | None) -> bool:
        return self.owner is None or self.owner.casefold() == (owner or "").casefold()

    def __str__(self) -> str:
        return f"{self.url_env} for {self.owner or 'all'}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    contract_paths: tuple[str, ...] = ("contracts",)
    exclude_paths: tuple[str, ...] = ()
    adapters: tuple[str, ...] = ()
    constraints: bool = True
    key_constraints: bool | None = None  # None leaves it to each warehouse's default
    between_includes_bounds: bool = False
    compatibility: str = "full"
    expectation_paths: tuple[str, ...] = ()
    deprecation_window_days: int = 30
    waivers: tuple[Waiver, ...] = ()
    disabled_rules: tuple[str, ...] = ()
    exports: tuple[ExportTarget, ...] = ()
    alerts: tuple[Route, ...] = ()
    site_url: str | None = None
    sensitive: tuple[str, ...] = SENSITIVE
    masking: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by label, then by MASK_KEYS
    # The macros read these when dbt runs, so they can differ by target.
    service_levels: str = "error"
    on_violation: str = "fail"
    max_quarantined_percent: Decimal = Decimal(5)
    holding_schema: str | None = None
    hash_key_table: str | None = None
    quarantine_retention_days: int = 0
    tolerances: tuple[Tolerance, ...] = ()
    history: bool = False
    history_retention_days: int = 400
    compliance_window_days: int = 30
    compliance_target_percent: float = 99
    targets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    locations: Mapping[str, Location] = field(default_factory=dict)

    def all_tolerances(self) -> list[Tolerance]:
        by_target = ((name, each) for name, target in self.targets.items() for each in target.get("tolerances", ()))
        return [*self.tolerances, *(replace(each, target=name) for name, each in by_target)]

    def on_any_target(self, name: str) -> list[Any]:
        """Every value that a run-time setting can have."""
        return [getattr(self, name), *(target[name] for target in self.targets.values() if name in target)]


# What `diff` makes of a change to each setting. A test fails for a setting that is missing here.
SETTING_CLASSES = {
    **dict.fromkeys(("exports", "holding_schema", "site_url", "locations"), ChangeClass.HARMLESS),
    # Changes to these are judged by their contents.
    **dict.fromkeys(("contract_paths", "exclude_paths", "targets", "tolerances", "waivers"), ChangeClass.HARMLESS),
    **dict.fromkeys(
        (
            "adapters",
            "alerts",
            "between_includes_bounds",
            "compatibility",
            "compliance_target_percent",
            "compliance_window_days",
            "constraints",
            "deprecation_window_days",
            "disabled_rules",
            "expectation_paths",
            "hash_key_table",
            "history",
            "history_retention_days",
            "key_constraints",
            "masking",
            "max_quarantined_percent",
            "on_violation",
            "quarantine_retention_days",
            "sensitive",
            "service_levels",
        ),
        ChangeClass.GUARD,
    ),
}
