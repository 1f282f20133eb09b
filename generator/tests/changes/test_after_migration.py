from dbt_odcs.diagnostics import Diagnostics
from dbt_odcs.migrate import migrate
from rule_fixtures import findings, read

OLD = """
apiVersion: v3.0.1
kind: DataContract
id: orders
version: 1.0.0
status: active
owner_slack: ops
schema:
  - name: orders
    quality:
      - {rule: rowCount, mustBeGreaterThan: 5, mustBeLessThan: 500}
      - {id: q, type: sql, query: select 2, mustBeGreaterThan: 1, mustBeLessThan: 3, mustNotBe: 0}
      - {rule: benford, mustBeLessThan: 3}
      - {type: custom, implementation: [a, b]}
    properties:
      - {name: amount, logicalType: number, unit: EUR, quality: [{rule: nullCheck, dimension: validity}]}
"""


def test_what_migrate_restates_is_no_change():
    migrated = migrate(OLD.encode(), "orders.yaml", Diagnostics())
    assert b"v3.2.0" in migrated
    assert [finding.change for finding in findings([read(OLD)], [read(migrated)])] == []
