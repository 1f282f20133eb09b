apiVersion: v3.1.0
kind: DataContract
id: plain
version: 1.0.0
status: active
schema:
  - name: plain
    physicalType: table
    properties:
      - {name: id, physicalType: integer, primaryKey: true}
      - {name: amount, physicalType: integer, logicalTypeOptions: {minimum: 0}}
      - {name: day, physicalType: integer}
