"""The frozen, typed reading of a contract that every other layer works from."""

from dbt_odcs.model.checks import (
    Check,
    ColumnPath,
    Condition,
    Limit,
    Operator,
    Reference,
    Relationship,
    Rule,
    RuleKind,
    has_variable,
    path_text,
)
from dbt_odcs.model.contract import Column, Contract, Owner, Server, Status, Table, Version, latest
from dbt_odcs.model.durations import Duration
from dbt_odcs.model.element import Attribute, Element, Skipped
from dbt_odcs.model.kinds import ClauseKind
from dbt_odcs.model.options import NodeRef, Options
from dbt_odcs.model.service_levels import ServiceLevel, ServiceLevelKind
from dbt_odcs.model.settings import Settings
from dbt_odcs.model.types import DataType, Kind

__all__ = [
    "Attribute",
    "Check",
    "ClauseKind",
    "Column",
    "ColumnPath",
    "Condition",
    "Contract",
    "DataType",
    "Duration",
    "Element",
    "Kind",
    "Limit",
    "NodeRef",
    "Operator",
    "Options",
    "Owner",
    "Reference",
    "Relationship",
    "Rule",
    "RuleKind",
    "Server",
    "ServiceLevel",
    "ServiceLevelKind",
    "Settings",
    "Skipped",
    "Status",
    "Table",
    "Version",
    "has_variable",
    "latest",
    "path_text",
]
