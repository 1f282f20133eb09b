apiVersion: v3.1.0
kind: DataContract
id: orders
version: 2.0.0
status: active
team: {name: checkout}
customProperties: [{property: dbt, value: {on_violation: block, max_row_change: 50}}]
schema:
  - name: orders
    physicalType: table
    properties:
      - {name: state, physicalType: text, enum: [paid, "{{ open }}"]}
      - {name: id, physicalType: integer, primaryKey: true, relationships: [{to: "checkouts.odcs.yaml#checkouts.id"}]}
      - {name: cents, physicalType: integer, logicalTypeOptions: {minimum: 0}}
    quality:
      - {id: takings, type: sql, query: "select sum(cents) from {object}", mustBeLessThan: 100000}
slaProperties:
  - {property: completeness, value: 90, unit: percent, element: orders.cents}
