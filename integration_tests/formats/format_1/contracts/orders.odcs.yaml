apiVersion: v3.1.0
kind: DataContract
id: orders
version: 1.0.0
status: deprecated
team: {name: checkout}
customProperties: [{property: dbt, value: {served_from: 2}}]
schema:
  - name: orders
    properties:
      - {name: id, physicalType: integer, required: true}
      - {name: cents, physicalType: integer}
slaProperties:
  - {property: endOfSupport, value: "2099-01-31"}
