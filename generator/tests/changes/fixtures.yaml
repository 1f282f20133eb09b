# By rule: [where the keys go, before, after, other rules that must also be found...].
# The first case of each rule is its example in docs/reference/rules.md. rule_fixtures.py says what surrounds the keys.
object-removed:
  - [contract, "schema: [{name: orders}, {name: refunds}]", "schema: [{name: orders}]"]
  - [object, "", "customProperties: [{property: dbt, value: {config: {enabled: false}}}]", metadata-changed]
  - [object, "", "customProperties: [{property: dbt, value: {config: {materialized: ephemeral}}}]", metadata-changed]
object-renamed:
  - [object, "id: o1, name: orders", "id: o1, name: sales"]
  - [object, "physicalName: orders", "physicalName: orders_tbl"]
  - [object, "", "customProperties: [{property: dbt, value: {model: sales}}]"]
  - [object, "", "customProperties: [{property: dbt, value: {config: {alias: sales}}}]", metadata-changed]
  - [object, "", "customProperties: [{property: dbt, value: {defined_in: sales}}]", metadata-changed]
  - [contract, "customProperties: [{property: dbt, value: {config: {schema: a}}}]",
     "customProperties: [{property: dbt, value: {config: {schema: b}}}]", metadata-changed]
  - [object, "customProperties: [{property: dbt, value: {source: {name: s, schema: a}}}]",
     "customProperties: [{property: dbt, value: {source: {name: s, schema: b}}}]", metadata-changed]
column-removed:
  - [object, "properties: [{name: id}, {name: note}]", "properties: [{name: id}]"]
  - [property, "physicalType: 'struct<a int, b int>'", "physicalType: 'struct<a int>'"]
  - [property, "logicalType: object, properties: [{name: a}]", "logicalType: object"]
  - [object, "properties: [{name: id}, {name: note, quality: [{metric: nullValues}]}]", "properties: [{name: id}]"]
  - [object, "properties: [{name: a}]", "properties: [{name: b}]", column-added]
column-renamed:
  - [property, "id: c1, name: amount", "id: c1, name: total"]
  - [property, "", "physicalName: total"]
  - [property, "name: amount", "name: Amount"]
  - [object, "properties: [{name: a, physicalName: x}, {name: b, physicalName: y}]",
     "properties: [{name: a, physicalName: y}, {name: b, physicalName: x}]"]
  - [object, "properties: [{id: k, name: a, primaryKey: true, quality: [{metric: nullValues}]}]",
     "properties: [{id: k, name: b, primaryKey: true, quality: [{metric: nullValues}]}]"]
  - [object, "properties: [{id: x, name: a}, {id: y, name: b}]", "properties: [{id: x, name: b}, {id: y, name: a}]"]
  - [object, "properties: [{name: Id}]",
     "properties: [{name: Id}], customProperties: [{property: dbt, value: {quote: true}}]"]
type-narrowed:
  - [property, "physicalType: bigint", "physicalType: int"]
  - [property, "physicalType: text", "physicalType: varchar(10)"]
  - [property, "physicalType: 'decimal(10,2)'", "physicalType: 'decimal(9,1)'"]
  - [property, "physicalType: timestamp", "physicalType: timestamp(3)"]
  - [property, "physicalType: 'map<string, bigint>'", "physicalType: 'map<string, int>'"]
type-changed:
  - [property, "physicalType: double, logicalType: integer", "physicalType: double, logicalType: number"]
  - [property, "logicalType: integer", "logicalType: string"]
  - [property, "physicalType: 'decimal(10,2)'", "physicalType: 'decimal(10,4)'"]
  - [property, "physicalType: timestamp", "physicalType: timestamptz"]
  - [property, "physicalType: bigint", "physicalType: double"]
  - [property, "physicalType: int", "physicalType: uinteger"]
  - [property, "logicalType: date", "logicalType: timestamp"]
  - [property, "physicalType: text, logicalType: date", "physicalType: text, logicalType: string"]
  - [property, "physicalType: 'int[]'", "physicalType: 'text[]'"]
  - [property, "physicalType: 'struct<a int>'", "physicalType: text"]
  - [property, "customProperties: [{property: dbt, value: {data_type: geography}}]",
     "customProperties: [{property: dbt, value: {data_type: geometry}}]"]
key-changed:
  - [property, "required: true", "required: true, primaryKey: true"]
  - [object, "properties: [{name: a, primaryKey: true, primaryKeyPosition: 1}, {name: b, primaryKey: true, primaryKeyPosition: 2}]",
     "properties: [{name: a, primaryKey: true, primaryKeyPosition: 2}, {name: b, primaryKey: true, primaryKeyPosition: 1}]"]
meaning-changed:
  - [property, "customProperties: [{property: unit, value: cents}]", "customProperties: [{property: unit, value: euros}]"]
  - [property, "logicalType: timestamp", "logicalType: timestamp, logicalTypeOptions: {defaultTimezone: Asia/Tokyo}"]
  - [object, "dataGranularityDescription: One row an order", "dataGranularityDescription: One row a line"]
column-name-reused:
  - [history, "properties: [{name: id}, {name: code}] | properties: [{name: id}]", "properties: [{name: id}, {name: code}]",
     column-added]
pattern-changed:
  - [options, "pattern: '^[A-Z]+$'", "pattern: '^[A-Z0-9]{4}$'"]
  - [rule, "metric: invalidValues, arguments: {pattern: a}", "metric: invalidValues, arguments: {pattern: b}"]
constraint-changed:
  - [options, "format: email", "format: uuid"]
  - [options, "multipleOf: 2", "multipleOf: 3"]
  - [property, "logicalType: array, logicalTypeOptions: {dimensions: 3}", "logicalType: array, logicalTypeOptions: {dimensions: 4}"]
rule-rewritten:
  - [rule, "type: sql, query: 'select min(amount) from {object}', mustBe: 1",
     "type: sql, query: 'select max(amount) from {object}', mustBe: 1"]
  - [rule, "metric: skew, arguments: {sample: 1}", "metric: skew, arguments: {sample: 2}"]
  - [rule, "type: sql, query: select 'a' = 'a'", "type: sql, query: select 'a' = 'A'"]
  - [rule, "type: custom, engine: soda, implementation: a", "type: custom, engine: soda, implementation: b"]
  - [rule, "type: custom, engine: dbt, implementation: {t: {range: [1, 2]}}", "type: custom, engine: dbt, implementation: {t: {range: [2, 1]}}"]
  - [rule, "metric: nullValues, mustBeLessThan: 5", "metric: nullValues, mustBeLessThan: 5, unit: percent"]
  - [rule, "metric: nullValues, mustBeLessThan: 5", "metric: nullValues, mustBeLessThan: '${MOST}'"]
contract-id-changed:
  - [contract, "id: orders", "id: sales"]
unrecognized-change:
  - [property, "logicalType: date, logicalTypeOptions: {format: yyyy-MM-dd}", "logicalType: date, logicalTypeOptions: {format: dd/MM/yyyy}"]
  - [property, "", "nullable: true, whatever: 1"]
  - [options, "maximum: 5", "maximum: '${MOST}'"]
  - [level, "property: timeOfAvailability, value: '09:00'", "property: timeOfAvailability, value: '09:00+02:00'"]
  - [level, "property: latency, value: soon", "property: latency, value: later"]
  - [property, "physicalType: geography", "physicalType: geometry"]
required-removed:
  - [property, "required: true", "required: false"]
  - [property, "properties: [{name: a}], logicalTypeOptions: {required: [a]}", "properties: [{name: a}]"]
unique-removed:
  - [property, "unique: true", ""]
constraint-loosened:
  - [property, "physicalType: double, logicalType: integer", "physicalType: double"]
  - [options, "maximum: 100", "maximum: 200"]
  - [options, "exclusiveMinimum: 0", "minimum: 0"]
  - [options, "minLength: 2", ""]
  - [options, "pattern: a", ""]
  - [options, "format: email", ""]
  - [options, "multipleOf: 0.1", "multipleOf: 0.05"]
  - [options, "minimum: 2024-01-01", "minimum: '2024-01-01T00:00:00+01:00'"]
  - [property, "enum: [a, b]", ""]
  - [property, "physicalType: varchar(9), logicalTypeOptions: {maxLength: 9}",
     "physicalType: varchar(20), logicalTypeOptions: {maxLength: 20}", type-widened]
  - [property, "physicalType: bigint, logicalTypeOptions: {format: i32}", "physicalType: bigint, logicalTypeOptions: {format: i64}"]
  - [property, "logicalType: array, logicalTypeOptions: {uniqueItems: true}", "logicalType: array"]
  - [property, "physicalType: text, logicalType: date", "physicalType: text"]
  - [property, "physicalType: json, properties: [{name: a, logicalType: string}]", "physicalType: json, properties: [{name: a}]"]
rule-removed:
  - [property, "quality: [{metric: nullValues, mustBe: 0}]", ""]
  - [property, "quality: [{id: r, metric: nullValues}]", "quality: [{id: r, type: text}]", metadata-changed]
rule-loosened:
  - [rule, "metric: nullValues, mustBeLessThan: 5", "metric: nullValues, mustBeLessThan: 50"]
  - [rule, "metric: nullValues", "metric: nullValues, mustBeLessThan: 1, unit: percent"]
  - [rule, "metric: rowCount, mustBeBetween: [1, 10]", "metric: rowCount, mustBeBetween: [5, 20]", rule-tightened]
  - [rule, "metric: invalidValues, arguments: {validValues: [a]}", "metric: invalidValues, arguments: {validValues: [a, b]}"]
  - [rule, "metric: missingValues, arguments: {missingValues: [a]}", "metric: missingValues"]
  - [rule, "metric: rowCount, mustBeGreaterThan: 0", "metric: rowCount"]
  - [rule, "type: sql, query: select 1, mustBeLessThan: 1", "type: sql, query: select 1, mustBeLessOrEqualTo: 1"]
  - [property, "quality: [{metric: nullValues, mustBeGreaterThan: 1, mustBeLessThan: 5}]",
     "quality: [{metric: nullValues, mustBeGreaterThan: 1}, {metric: nullValues, mustBeLessThan: 5, severity: warn}]", rule-added]
severity-lowered:
  - [rule, "metric: nullValues, severity: error", "metric: nullValues, severity: warning"]
  - [property, "required: true", "required: true, customProperties: [{property: dbt, value: {severity: warn}}]"]
  - [property, "primaryKey: true", "primaryKey: true, customProperties: [{property: dbt, value: {severity: warn}}]"]
  - [property, "relationships: [{to: customers.id}]", "relationships: [{to: customers.id}], customProperties: [{property: dbt, value: {severity: warn}}]"]
  - [object, "properties: [{name: a, primaryKey: true}, {name: b, primaryKey: true}]", "properties: [{name: a, primaryKey: true, customProperties: [{property: dbt, value: {severity: warn}}]}, {name: b, primaryKey: true, customProperties: [{property: dbt, value: {severity: warn}}]}]"]
relationship-removed:
  - [property, "relationships: [{to: customers.id}]", ""]
  - [property, "relationships: [{to: customers.id}]", "relationships: [{to: people.id}]", relationship-added]
service-level-removed:
  - [contract, "slaProperties: [{property: latency, value: 2h}]", ""]
service-level-loosened:
  - [level, "property: latency, value: 2, unit: h", "property: latency, value: 1, unit: d"]
  - [level, "property: completeness, value: 99.5", "property: completeness, value: 99%"]
  - [level, "property: retention, value: 3, unit: y", "property: retention, value: 1, unit: y"]
  - [level, "property: availability, value: 99.9%", "property: av, value: 99, unit: percent"]
  - [level, "property: timeToRepair, value: 1h", "property: timeToRepair, value: 1d"]
  - [level, "property: latency, value: 2h", "property: latency, value: 2h, element: orders.amount"]
  - [level, "property: completeness, value: 99, element: 'amount, loaded_at'", "property: completeness, value: 99, element: amount"]
  - [level, "property: completeness, value: 99, element: orders.amount, customProperties: [{property: dbt, value: {compare_to: stg}}]",
     "property: completeness, value: 99, element: orders.amount", metadata-changed]
end-date-earlier:
  - [level, "property: endOfSupport, value: 2031-12-31", "property: endOfSupport, value: 2031-06-30"]
  - [contract, "slaProperties: [{property: el, value: 2032-01-01}]",
     "slaProperties: [{property: el, value: 2032-01-01}, {property: es, value: 2031-01-01}]"]
contract-withdrawn:
  - [contract, "status: active", "status: draft"]
made-internal:
  - [contract, "", "customProperties: [{property: dbt, value: {internal: true}}]", metadata-changed]
  - [object, "", "customProperties: [{property: dbt, value: {internal: true}}]", metadata-changed]
filter-changed:
  - [object, "", "customProperties: [{property: dbt, value: {filter: 1 = 0}}]"]
  - [contract, "customProperties: [{property: dbt, value: {filter: a}}]", "customProperties: [{property: dbt, value: {filter: b}}]"]
guard-weakened:
  - [contract, "customProperties: [{property: dbt, value: {on_violation: block}}]", ""]
  - [object, "", "customProperties: [{property: dbt, value: {window: {column: loaded_at, last: 1d}}}]"]
change-rules-weakened:
  - [contract, "", "customProperties: [{property: dbt, value: {compatibility: none}}]"]
classification-lowered:
  - [property, "classification: restricted", "classification: internal", metadata-changed]
  - [property, "classification: tier 1", "classification: tier 2", metadata-changed]
  - [property, "classification: internal", "", metadata-changed]
  - [property, "tags: [pii]", "tags: [money]", metadata-changed]
owner-removed:
  - [contract, "team: {name: checkout}", "", metadata-changed]
access-narrowed:
  - [object, "", "customProperties: [{property: dbt, value: {config: {access: protected}}}]", metadata-changed]
required-added:
  - [property, "required: false", "required: true"]
unique-added:
  - [property, "", "unique: true"]
constraint-tightened:
  - [property, "physicalType: text", "physicalType: text, logicalType: integer"]
  - [options, "maxLength: 20", "maxLength: 10"]
  - [property, "enum: [a], customProperties: [{property: dbt, value: {severity: {enum: warn}}}]", "enum: [a]"]
  - [options, "", "pattern: a"]
  - [options, "multipleOf: 5", "multipleOf: 10"]
  - [property, "", "enum: [{value: a}]"]
  - [property, "physicalType: varchar(10)", "physicalType: text, logicalTypeOptions: {maxLength: 5}", type-widened]
enum-value-removed:
  - [property, "enum: [{value: paid}, {value: open}]", "enum: [{value: paid}]"]
  - [property, "enum: [paid]", "enum: [Paid]", enum-value-added]
required-column-added:
  - [object, "properties: [{name: id}]", "properties: [{name: id}, {name: tax, required: true}]"]
type-widened:
  - [property, "physicalType: int", "physicalType: bigint"]
  - [property, "physicalType: varchar(10)", "physicalType: varchar(20)"]
  - [property, "physicalType: varchar(10)", "physicalType: text, logicalTypeOptions: {maxLength: 10}"]
  - [property, "physicalType: 'decimal(10,2)'", "physicalType: 'decimal(12,4)'"]
  - [property, "physicalType: int", "physicalType: 'decimal(12,2)'"]
  - [property, "physicalType: real", "physicalType: double"]
  - [property, "logicalType: integer, logicalTypeOptions: {format: i32}", "logicalType: integer, logicalTypeOptions: {format: i64}"]
  - [property, "logicalType: number, logicalTypeOptions: {format: f32}", "logicalType: number"]
  - [property, "physicalType: 'int[]'", "physicalType: 'bigint[]'"]
enum-value-added:
  - [property, "enum: [{value: paid}]", "enum: [{value: paid}, {value: open}]"]
column-added:
  - [object, "properties: [{name: id}]", "properties: [{name: id}, {name: note}]"]
  - [property, "logicalType: object", "logicalType: object, properties: [{name: a}]"]
  - [object, "quality: [{metric: duplicateValues}], properties: [{name: a}]",
     "quality: [{metric: duplicateValues}], properties: [{name: a}, {name: b}]"]
  - [contract, "slaProperties: [{property: completeness, value: 99}], schema: [{name: t, properties: [{name: a}]}]",
     "slaProperties: [{property: completeness, value: 99}], schema: [{name: t, properties: [{name: a}, {name: b}]}]",
     guard-weakened]  # with two optional columns to guess from, it only warns
object-added:
  - [contract, "schema: [{name: orders}]", "schema: [{name: orders}, {name: refunds}]"]
rule-added:
  - [property, "", "quality: [{metric: nullValues, mustBe: 0}]"]
rule-tightened:
  - [rule, "metric: rowCount, mustBeGreaterThan: 0", "metric: rowCount, mustBeGreaterThan: 100"]
severity-raised:
  - [rule, "metric: nullValues, severity: warning", "metric: nullValues, severity: error"]
relationship-added:
  - [property, "", "relationships: [{to: customers.id}]"]
service-level-added:
  - [contract, "", "slaProperties: [{property: latency, value: 2h}]"]
service-level-tightened:
  - [level, "property: latency, value: 1, unit: d", "property: latency, value: 2, unit: h"]
  - [level, "property: latency, value: 2h, element: orders.typo", "property: latency, value: 2h, element: orders.loaded_at"]
deprecated:
  - [property, "", "deprecated: true"]
  - [object, "", "deprecated: true"]
  - [contract, "status: active", "status: deprecated"]
retention-extended:
  - [level, "property: retention, value: 90, unit: d", "property: retention, value: 100, unit: y"]
removed-after-end-date:
  - [contract, "schema: [{name: orders, properties: [{name: id}, {name: fax, deprecated: true}]}],
      slaProperties: [{property: endOfSupport, value: 2029-12-31, element: orders.fax}]",
     "schema: [{name: orders, properties: [{name: id}]}]"]
end-date-added:
  - [contract, "", "slaProperties: [{property: endOfSupport, value: 2031-12-31}]"]
end-date-later:
  - [level, "property: endOfSupport, value: 2031-06-30", "property: endOfSupport, value: 2031-12-31"]
  - [contract, "slaProperties: [{property: endOfLife, value: 2031-12-31}]", ""]
metadata-changed:
  - [property, "description: Amount", "description: Amount with tax"]
  - [property, "", "tags: [a], examples: [1], classification: secret, criticalDataElement: true, businessName: Sum"]
  - [property, "", "customProperties: [{property: unit, value: cents}]"]
  - [property, "physicalName: a, name: b", "physicalName: a, name: c"]
  - [property, "enum: [{value: a, label: A}]", "enum: [{value: a, label: B}]"]
  - [property, "physicalType: timestamp, logicalType: date", "physicalType: timestamp, logicalType: timestamp"]
  - [property, "", "quality: [{type: text, description: Looks right}]"]
  - [contract, "team: {name: a}", "team: {name: b}"]
  - [contract, "description: {purpose: a}", "description: {purpose: b}"]
  - [contract, "", "servers: [{server: p, type: local}], support: [{channel: c}], roles: [{role: r}]"]
  - [contract, "", "customProperties: [{property: dbt, value: {on_violation: block}}]"]
  - [level, "property: generalAvailability, value: 2020-01-01", "property: ga, value: 2021-01-01"]
  - [object, "", "customProperties: [{property: dbt, value: {config: {alias: orders}}}]"]
  - [object, "", "customProperties: [{property: dbt, value: {served_from: 2, config: {alias: fct}}}]"]
  - [object, "name: Order facts, physicalName: orders", "name: All orders, physicalName: orders"]
status-changed:
  - [contract, "status: draft", "status: active"]
contract-added:
  - [release, "", "1.0.0"]
  - [release, "1.0.0", "1.0.0 | 2.0.0 draft breaking", column-removed]
contract-removed:
  - [release, "1.1.0 deprecated until 2029-12-01 | 2.0.0", "2.0.0"]
  - [release, "0.3.0", ""]
  - [release, "0.3.0", "1.0.0 breaking", column-removed]
  - [release, "1.0.0 draft", ""]
version-not-bumped:
  - [release, "1.0.0", "1.1.0 breaking", column-removed]
  - [release, "1.0.0", "1.0.1 deprecated", deprecated]
version-went-backwards:
  - [release, "1.2.0", "1.1.0"]
  - [release, "1.10.0", "1.9.0"]
  - [release, "2.0.0", "1.0.0"]
major-replaced:
  - [release, "1.0.0", "2.0.0"]
major-removed-early:
  - [release, "1.1.0 deprecated until 2030-06-30 | 2.0.0", "2.0.0"]
  - [release, "1.0.0", ""]
  - [release, "1.0.0", "1.0.0 retired", status-changed]
  - [release, "1.0.0", "1.1.0 retired until 2020-01-01", status-changed, end-date-added]
end-date-missing:
  - [release, "1.0.0", "1.0.0 | 2.0.0 breaking", contract-added, column-removed]
  - [release, "1.0.0 | 2.0.0 draft breaking", "1.0.0 | 2.0.0 breaking", status-changed, column-removed]
deprecation-window-too-short:
  - [release, "1.0.0", "1.1.0 until 2030-01-30", end-date-added]
  - [release, "1.1.0 until 2030-01-20", "1.1.0 until 2030-01-20 | 2.0.0 breaking", contract-added, column-removed]
no change:
  - [property, "physicalType: int", "physicalType: INTEGER"]
  - [property, "logicalType: integer", "logicalType: integer, physicalType: int8, required: false, logicalTypeOptions: {format: i64}"]
  - [property, "physicalType: 'numeric(10, 2)'", "physicalType: 'DECIMAL(10,2)'"]
  - [property, "physicalType: 'struct<a int, b int>'", "physicalType: 'struct<b int, a int>'"]
  - [property, "physicalType: int, logicalTypeOptions: {exclusiveMinimum: 0}", "physicalType: int, logicalTypeOptions: {minimum: 1}"]
  - [property, "primaryKey: true, unique: true, required: true", "primaryKey: true"]
  - [property, "enum: [a, b], tags: [x, y]", "enum: [{value: b}, {value: a}], tags: [y, x]"]
  - [property, "logicalType: number, enum: [1.0]", "logicalType: number, enum: [1]"]
  - [property, "logicalType: timestamp", "logicalType: timestamp, logicalTypeOptions: {timezone: false, defaultTimezone: Etc/UTC}"]
  - [property, "description: 'a  b'", "description: 'a b '"]
  - [property, "relationships: [{to: orders.loaded_at}]", "relationships: [{to: schema/orders/properties/loaded_at}]"]
  - [options, "minimum: 5, exclusiveMinimum: true", "exclusiveMinimum: 5.0"]
  - [options, "minLength: 0", ""]
  - [object, "properties: [{name: a, primaryKey: true}, {name: b, primaryKey: true}]",
     "properties: [{name: b, primaryKey: true}, {name: a, primaryKey: true}]"]
  - [object, "", "physicalName: orders"]
  - [object, "properties: [{name: a, quality: [{metric: nullValues}]}]",
     "properties: [{name: a}], quality: [{metric: nullValues, arguments: {properties: [a]}}]"]
  - [rule, "rule: nullCheck", "metric: nullValues, mustBeLessThan: 1"]
  - [rule, "metric: nullValues, severity: warn", "metric: nullValues, severity: info, mustBe: 0, unit: percent"]
  - [rule, "type: sql, query: select  1+1;, mustBe: 2", "type: sql, query: SELECT 1 + 1 -- two, mustBe: 2"]
  - [level, "property: latency, value: 24, unit: h", "property: freshness, value: P1D, element: orders.loaded_at"]
  - [level, "property: endOfSupport, value: 2031-01-01", "property: es, value: '2031-01-01T01:00:00+01:00'"]
  - [level, "property: availability, value: 99.9", "property: availability, value: 99.9%"]
  - [property, "customProperties: [{property: unit, value: usd}]", "customProperties: [{property: Unit, value: usd}]"]
  - [contract, "apiVersion: v3.0.2", "apiVersion: v3.1.0"]
  - [rule, "type: sql, query: 'select count(${column}) from ${table}'",
     "type: sql, query: 'select count({property}) from {object}', mustBe: 0"]
