apiVersion: v3.1.0
kind: DataContract
id: payments
version: 1.0.0
status: active
team: {name: finance}
customProperties: [{property: dbt, value: {on_violation: block, window: {column: placed_at, last: 3d}}}]
schema:
  - name: payments
    properties:
      - {name: id, physicalType: integer}
      - name: cents
        physicalType: integer
        logicalTypeOptions: {minimum: 0}
        quality: [{id: odd_amounts, type: custom, engine: dbt, implementation: unique, severity: warning}]
      - {name: placed_at, physicalType: timestamptz}
