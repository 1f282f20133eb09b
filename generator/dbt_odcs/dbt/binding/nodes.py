"""A schema object together with the dbt model version or source table that it describes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dbt_odcs.dbt.user_project.facts import ModelFile, is_dynamic
from dbt_odcs.model import Contract, NodeRef, Status, Table


@dataclass(frozen=True, eq=False)
class BoundNode:
    contract: Contract
    table: Table
    name: str
    source: str | None = None
    file: ModelFile | None = None
    own_config: Mapping[str, Any] = field(default_factory=dict)  # what the project itself sets
    unchecked: str | None = None  # why none of its clauses is enforced
    kind: str = "model"  # dbt's resource type
    versioned: bool = True  # whether dbt knows it by its major
    read_as: NodeRef | None = None  # for an expectation: the call through which the project reads the table

    @property
    def major(self) -> int:
        expects = self.contract.options.expects
        return expects.version if expects else self.contract.version.major

    @property
    def ref(self) -> NodeRef:
        return self.read_as or NodeRef(self.name, str(self.major) if self.versioned else None, self.source)

    @property
    def key(self) -> tuple[str | None, str]:
        """Identifies the node. It is the same for all its versions."""
        return self.source, self.name

    @property
    def section(self) -> str:
        """The key of dbt's YAML under which it stands."""
        return f"{self.kind}s"

    @property
    def versioned_name(self) -> str:
        """As dbt writes it into the names of tests."""
        return f"{self.name}_v{self.major}" if self.ref.version else self.name

    def unique_id(self, project: str) -> str:
        return f"{self.kind}.{project}.{self.ref}" + f".v{self.major}" * self.versioned

    @property
    def retired(self) -> bool:
        return self.contract.status is Status.RETIRED

    @property
    def wanted_materialization(self) -> str | None:
        return self.table.physical_type if self.table.physical_type in ("table", "view") else None

    @property
    def materialization(self) -> str | None:
        """None where only dbt can tell."""
        value = self.own_config.get("materialized") or self.wanted_materialization or "view"
        if self.kind in ("seed", "snapshot"):
            return self.kind
        return None if is_dynamic(value) or self.source else str(value)

    @property
    def table_name(self) -> str | None:
        """The name in the warehouse; None where only dbt can tell."""
        alias = self.own_config.get("alias") or (self.file.stem if self.file else None)
        return None if alias is None or is_dynamic(alias) else str(alias)

    @property
    def takes_dbt_contract(self) -> bool:
        """Whether dbt's model contract can be enforced. It refuses any column that is not listed."""
        is_sql = self.file is not None and not self.file.is_python
        return is_sql and self.materialization != "ephemeral" and not self.table.allows_extra_columns
