# An example of each kind of clause, on the column `v` (an integer, unless `type` says otherwise).
# `removal` is the rule by which `diff` reports its loss. The exporters that are not in `kept_by` must report it.
column:
  more: [{name: w, physicalType: text}]
  removal: column-removed
  kept_by: [avro, protobuf, jsonschema, pydantic, typescript, ddl, gx, sodacl]
type:
  type: text
  property: {logicalType: integer}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
required:
  property: {required: true}
  removal: required-removed
  kept_by: [avro, jsonschema, pydantic, typescript, ddl, gx, sodacl]
unique:
  property: {unique: true}
  removal: unique-removed
  kept_by: [ddl, gx, sodacl]
primaryKey:
  property: {primaryKey: true}
  removal: key-changed
  kept_by: [ddl, gx, sodacl]
relationship:
  property: {relationships: [{to: orders.id}]}
  removal: relationship-removed
  kept_by: [gx, sodacl]
minimum:
  property: {logicalTypeOptions: {minimum: 5}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
exclusiveMinimum:
  property: {logicalTypeOptions: {exclusiveMinimum: 5}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
maximum:
  property: {logicalTypeOptions: {maximum: 5}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
exclusiveMaximum:
  property: {logicalTypeOptions: {exclusiveMaximum: 5}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
multipleOf:
  property: {logicalTypeOptions: {multipleOf: 5}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
minLength:
  type: text
  property: {logicalTypeOptions: {minLength: 5}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
maxLength:
  type: text
  property: {logicalTypeOptions: {maxLength: 5}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
pattern:
  type: text
  property: {logicalTypeOptions: {pattern: ^a}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
format:
  type: text
  property: {logicalTypeOptions: {format: uuid}}
  removal: constraint-loosened
  kept_by: [avro, jsonschema, pydantic, ddl, gx, sodacl]
enum:
  type: text
  property: {enum: [a, b]}
  removal: constraint-loosened
  kept_by: [avro, protobuf, jsonschema, pydantic, typescript, ddl, gx, sodacl]
minItems:
  type: "integer[]"
  property: {logicalTypeOptions: {minItems: 2}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
maxItems:
  type: "integer[]"
  property: {logicalTypeOptions: {maxItems: 2}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
dimensions:
  type: "integer[]"
  property: {logicalTypeOptions: {dimensions: 2}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
uniqueItems:
  type: "integer[]"
  property: {logicalTypeOptions: {uniqueItems: true}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, gx, sodacl]
minProperties:
  type: "map<text, integer>"
  property: {logicalTypeOptions: {minProperties: 2}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, gx, sodacl]
maxProperties:
  type: "map<text, integer>"
  property: {logicalTypeOptions: {maxProperties: 2}}
  removal: constraint-loosened
  kept_by: [jsonschema, pydantic, gx, sodacl]
nullValues:
  property: {quality: [{metric: nullValues}]}
  removal: rule-removed
  kept_by: [avro, jsonschema, pydantic, typescript, ddl, gx, sodacl]
missingValues:
  type: text
  property: {quality: [{metric: missingValues, arguments: {missingValues: [x]}}]}
  removal: rule-removed
  kept_by: [jsonschema, pydantic, ddl, gx, sodacl]
invalidValues:
  type: text
  property: {quality: [{metric: invalidValues, arguments: {validValues: [a]}}]}
  removal: rule-removed
  kept_by: [avro, jsonschema, pydantic, typescript, ddl, gx, sodacl]
duplicateValues:
  property: {quality: [{metric: duplicateValues}]}
  removal: rule-removed
  kept_by: [ddl, gx, sodacl]
rowCount:
  object: {quality: [{metric: rowCount, mustBeGreaterThan: 0}]}
  removal: rule-removed
  kept_by: [gx, sodacl]
sql:
  property: {quality: [{query: select 0}]}
  removal: rule-removed
  kept_by: [gx, sodacl]
custom:
  property: {quality: [{engine: dbt, implementation: not_null}]}
  removal: rule-removed
  kept_by: []
rowCountChange:
  object: {customProperties: [{property: dbt, value: {max_row_change: 5}}]}
  removal: rule-removed
  kept_by: []
freshness:
  type: timestamptz
  levels: [{property: latency, value: 1d, element: orders.v}]
  removal: service-level-removed
  kept_by: [gx, sodacl]
frequency:
  type: timestamptz
  levels: [{property: frequency, value: 1d, element: orders.v}]
  removal: service-level-removed
  kept_by: [gx, sodacl]
retention:
  type: timestamptz
  levels: [{property: retention, value: 1y, element: orders.v}]
  removal: service-level-removed
  kept_by: [gx, sodacl]
completeness:
  levels: [{property: completeness, value: 99, element: orders.v}]
  removal: service-level-removed
  kept_by: [gx, sodacl]
arrived:
  levels: [{property: completeness, value: 99, element: orders.v, customProperties: [{property: dbt, value: {compare_to: raw.orders}}]}]
  removal: service-level-removed
  kept_by: [gx, sodacl]
endDate:
  levels: [{property: endOfLife, value: 2040-01-31}]
  removal: end-date-later
  kept_by: []
transitions:
  key: true
  property: {customProperties: [{property: dbt, value: {transitions: {1: [2]}}}]}
  removal: constraint-loosened
  kept_by: []
immutable:
  key: true
  property: {customProperties: [{property: dbt, value: {immutable: true}}]}
  removal: constraint-loosened
  kept_by: []
deletes:
  key: true
  object: {customProperties: [{property: dbt, value: {deletes: forbid}}]}
  removal: constraint-loosened
  kept_by: []
timeOfAvailability:
  type: timestamp
  levels: [{property: timeOfAvailability, value: "09:00-08:00", element: orders.v}]
  removal: service-level-removed
  kept_by: []
throughput:
  type: timestamp
  levels: [{property: throughput, value: 100, unit: rows/day, element: orders.v}]
  removal: service-level-removed
  kept_by: []
rowLatency:
  type: timestamp
  levels: [{property: latency, value: 1h, element: orders.v, customProperties: [{property: dbt, value: {arrived_at: v}}]}]
  removal: service-level-removed
  kept_by: []
errorRate:
  levels: [{property: errorRate, value: 0.1, unit: percent}]
  removal: service-level-removed
  kept_by: []
rowCount.anomaly:
  type: timestamp
  object: {customProperties: [{property: dbt, value: {anomalies: {time: v}}}]}
  removal: rule-removed
  kept_by: []
nulls.anomaly:
  type: timestamp
  object: {customProperties: [{property: dbt, value: {anomalies: {time: v}}}]}
  more: [{name: n, physicalType: text}]
  removal: rule-removed
  kept_by: []
size.anomaly:
  type: timestamp
  object: {customProperties: [{property: dbt, value: {anomalies: {time: v}}}]}
  more: [{name: n, physicalType: integer}]
  removal: rule-removed
  kept_by: []
mix.anomaly:
  type: timestamp
  object: {customProperties: [{property: dbt, value: {anomalies: {time: v}}}]}
  more: [{name: n, physicalType: text, enum: [{value: a}, {value: b}]}]
  removal: rule-removed
  kept_by: []
