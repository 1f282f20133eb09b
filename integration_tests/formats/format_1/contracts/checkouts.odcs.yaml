apiVersion: v3.1.0
kind: DataContract
id: checkouts
version: 1.0.0
status: active
team: {name: storefront}
customProperties: [{property: dbt, value: {source: {name: raw, schema: main}}}]
schema:
  - name: checkouts
    properties:
      - {name: id, physicalType: integer, unique: true}
      - {name: cents, physicalType: integer}
      - {name: placed_at, physicalType: timestamptz}
slaProperties:
  - {property: latency, value: 1, unit: d, element: checkouts.placed_at}
