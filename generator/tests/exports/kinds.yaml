# What each export does with each kind of clause: the formats in `held_by` hold the sample, and the others report it.
# A sample is keywords for the column `v`, whose type is `of` (integer), for its `table`, or for an `sla` entry.
# Backstage only documents, so it is not listed.
column: {of: date, held_by: [avro, jsonschema, pydantic, ddl, gx, sodacl]}
type: {of: text, logicalType: integer, held_by: &rows [jsonschema, pydantic, ddl, gx, sodacl]}
required: {required: true, held_by: [avro, jsonschema, pydantic, ddl, gx, sodacl]}
unique: {unique: true, held_by: [ddl, gx, sodacl]}
primaryKey: {primaryKey: true, held_by: [ddl, gx, sodacl]}
relationship: {relationships: [{to: orders.at}], held_by: &tables [gx, sodacl]}

minimum: {logicalTypeOptions: {minimum: 1}, held_by: *rows}
exclusiveMinimum: {logicalTypeOptions: {exclusiveMinimum: 1}, held_by: *rows}
maximum: {logicalTypeOptions: {maximum: 1}, held_by: *rows}
exclusiveMaximum: {logicalTypeOptions: {exclusiveMaximum: 1}, held_by: *rows}
multipleOf: {logicalTypeOptions: {multipleOf: 2}, held_by: *rows}

minLength: {of: text, logicalTypeOptions: {minLength: 1}, held_by: *rows}
maxLength: {of: text, logicalTypeOptions: {maxLength: 1}, held_by: *rows}
pattern: {of: text, logicalTypeOptions: {pattern: ^a}, held_by: *rows}
format: {of: text, logicalTypeOptions: {format: email}, held_by: *rows}
enum: {of: text, enum: [a, b], held_by: [avro, protobuf, jsonschema, pydantic, ddl, gx, sodacl]}

minItems: {of: "text[]", logicalTypeOptions: {minItems: 1}, held_by: *rows}
maxItems: {of: "text[]", logicalTypeOptions: {maxItems: 1}, held_by: *rows}
uniqueItems: {of: "text[]", logicalTypeOptions: {uniqueItems: true}, held_by: [jsonschema, pydantic, gx, sodacl]}
dimensions: {of: "real[]", logicalTypeOptions: {dimensions: 3}, held_by: *rows}
minProperties: {of: "map<text,int>", logicalTypeOptions: {minProperties: 1}, held_by: [jsonschema, pydantic, gx, sodacl]}
maxProperties: {of: "map<text,int>", logicalTypeOptions: {maxProperties: 1}, held_by: [jsonschema, pydantic, gx, sodacl]}

nullValues: {quality: [{metric: nullValues, mustBeLessThan: 5}], held_by: *tables}
missingValues: {quality: [{metric: missingValues, arguments: {missingValues: [0]}, mustBe: 0}], held_by: *rows}
invalidValues: {quality: [{metric: invalidValues, arguments: {validValues: [1]}, mustBe: 0}], held_by: *rows}
duplicateValues: {quality: [{metric: duplicateValues, mustBe: 0}], held_by: [ddl, gx, sodacl]}
rowCount: {table: {quality: [{metric: rowCount, mustBeGreaterThan: 0}]}, held_by: *tables}
sql: {table: {quality: [{type: sql, query: "select count(*) from {object}", mustBe: 1}]}, held_by: *tables}
custom: {quality: [{type: custom, engine: soda, implementation: max(v) = 1}], held_by: [sodacl]}
rowCountChange: {table: {customProperties: [{property: dbt, value: {max_row_change: 20}}]}, held_by: []}

freshness: {sla: {property: latency, value: 1, unit: d, element: orders.at}, held_by: *tables}
frequency: {sla: {property: frequency, value: 1, unit: d, element: orders.at}, held_by: *tables}
retention: {sla: {property: retention, value: 1, unit: y, element: orders.at}, held_by: *tables}
completeness: {sla: {property: completeness, value: 90, element: orders.v}, held_by: *tables}
arrived:
  sla: {property: completeness, value: 90, element: orders.v, customProperties: [{property: dbt, value: {compare_to: orders}}]}
  held_by: *tables
endDate: ~  # it is about a version, and says nothing of the data
