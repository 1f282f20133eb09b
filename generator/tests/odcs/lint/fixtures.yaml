# By rule: [where the keys go, keys with the fault, keys without it, part of the message].
# The first case of each rule is its example in docs/reference/rules.md. rule_fixtures.py says what surrounds the keys.
missing-key:
  - [contract, "support: [{tool: slack}]", "support: [{tool: slack, channel: orders}]", "`channel` is missing"]
  - [contract, "team: {members: [{name: a}]}", "team: {members: [{username: a}]}", "`username` is missing"]
  - [rule, "metric: nullValues", "metric: nullValues, mustBe: 0", no operator]
  - [property, "logicalTypeOptions: {minLength: 1}", "logicalType: string, logicalTypeOptions: {minLength: 1}", "`logicalType` is missing"]
  - [rule, "type: sql, mustBe: 0", "type: sql, query: select 0, mustBe: 0", "`query` is missing"]
unknown-key:
  - [property, "requried: true", "required: true", "Did you mean `required`?"]
  - [property, "logicalType: integer, logicalTypeOptions: {pattern: a}", "logicalType: string, logicalTypeOptions: {pattern: a}", not an option of this]
  - [rule, "metric: nullValues, mustBe: 0, query: q", "metric: nullValues, mustBe: 0", does not belong]
  - [contract, "servers: [{server: p, type: duckdb, database: d, colour: x}]", "servers: [{server: p, type: duckdb, database: d}]", "`colour`"]
  - [property, "relationships: [{from: orders.amount, to: orders.loaded_at}]", "relationships: [{to: orders.loaded_at}]", "no `from`"]
invalid-value:
  - [contract, "version: 1.0", "version: 1.0.0", "`version` must be text, not the number `1.0`"]
  - [property, "required: yes", "required: true", "must be true or false, not `yes`"]
  - [property, "logicalType: bigint", "logicalType: integer", must be one of string]
  - [property, "enum: [paid, open]", "enum: [{value: paid}]", "`- value: ...`"]
  - [property, "id: a b", "id: a_b", made of letters]
  - [property, "businessName: ", "businessName: Sum", not empty]
  - [property, "logicalType: string, items: {logicalType: string}", "logicalType: array, items: {logicalType: string}", "must be `array`"]
  - [property, "relationships: [{to: orders}]", "relationships: [{to: orders.loaded_at}]", a reference such as]
  - [rule, "metric: rowCount, mustBeLessThan: '5'", "metric: rowCount, mustBeLessThan: 5", must be a number]
  - [rule, "metric: rowCount, mustBeGreaterThan: 1, mustBeLessThan: 5", "metric: rowCount, mustBeBetween: [1, 5]", one operator]
  - [rule, "metric: rowCount, mustBeBetween: [5, 5]", "metric: rowCount, mustBe: 5", without repeats]
  - [rule, "metric: nullValeus, mustBe: 0", "metric: nullValues, mustBe: 0", "Did you mean `nullValues`?"]
  - [property, "quality: [unique]", "quality: []", must be a mapping]
  - [property, "relationships: [orders.loaded_at]", "relationships: []", must be a mapping]
older-format:
  - [contract, "info: {title: Orders}", "name: Orders", dbt-odcs migrate]
no-owner:
  - [contract, "team: {}", "team: {name: checkout}", has no owner]
no-freshness:
  - [contract, "slaProperties: []", "slaProperties: [{property: latency, value: 2h, element: orders.loaded_at}]", no freshness promise]
  - [level, "property: latency, value: soon", "property: frequency, value: 1d, element: orders.loaded_at", cannot be checked]
no-description:
  - [property, "description: ''", "description: The total with tax", "no description for `amount`"]
  - [contract, "description: {}", "description: {purpose: Sales}", what it is for]
no-end-date:
  - [contract, "status: deprecated",
     "status: deprecated, slaProperties: [{property: endOfSupport, value: 2031-01-31}, {property: latency, value: 2h}]", no end date]
dangling-reference:
  - [property, "relationships: [{to: orders.nothing}]", "relationships: [{to: orders.loaded_at}]", "has no property `nothing`"]
  - [level, "property: latency, value: 2h, element: orders.at", "property: latency, value: 2h, element: orders.loaded_at", "`orders.at`"]
  - [object, "quality: [{metric: duplicateValues, mustBe: 0, arguments: {properties: [x]}}]",
     "quality: [{metric: duplicateValues, mustBe: 0, arguments: {properties: [amount]}}]", "no property `x`"]
contradictory-bounds:
  - [property, "logicalType: number, logicalTypeOptions: {minimum: 10, maximum: 5}", "logicalType: number, logicalTypeOptions: {minimum: 5, maximum: 10}", "`minimum: 10` and `maximum: 5`"]
  - [property, "logicalType: number, logicalTypeOptions: {minimum: 5, exclusiveMaximum: 5}", "logicalType: number, logicalTypeOptions: {minimum: 5, maximum: 5}", exclusiveMaximum]
  - [property, "logicalType: integer, logicalTypeOptions: {exclusiveMinimum: 1, exclusiveMaximum: 2}", "logicalType: number, logicalTypeOptions: {exclusiveMinimum: 1, exclusiveMaximum: 2}", No value]
  - [property, "logicalType: string, physicalType: varchar(2), logicalTypeOptions: {minLength: 3}", "logicalType: string, physicalType: varchar(3), logicalTypeOptions: {minLength: 3}", from its physicalType]
  - [property, "logicalType: date, logicalTypeOptions: {minimum: 2024-02-01, maximum: 2024-01-01}", "logicalType: date, logicalTypeOptions: {minimum: 2024-02-01, maximum: '${LAST}'}", "2024-02-01"]
  - [rule, "metric: nullValues, mustBeLessThan: 0", "metric: nullValues, mustBeLessThan: 1", always fails]
invalid-pattern:
  - [property, "logicalType: string, logicalTypeOptions: {pattern: '[a-z'}", "logicalType: string, logicalTypeOptions: {pattern: '[a-z]'}", pattern is invalid]
  - [rule, "metric: invalidValues, mustBe: 0, arguments: {pattern: '('}", "metric: invalidValues, mustBe: 0, arguments: {pattern: '(?=a)'}", pattern is invalid]
invalid-example:
  - [property, "enum: [{value: paid}], examples: [PAID]", "enum: [{value: paid}], examples: [paid]", "breaks `enum: paid`"]
  - [property, "logicalType: integer, examples: [1.5]", "logicalType: integer, examples: [1]", not of type integer]
  - [property, "physicalType: varchar(2), examples: [abc]", "physicalType: varchar(2), examples: [äö]", maxLength]
  - [property, "logicalType: string, logicalTypeOptions: {pattern: '^\\d+$'}, examples: [a1]", "logicalType: string, logicalTypeOptions: {pattern: '\\d+'}, examples: [a1]", pattern]
  - [property, "logicalType: string, logicalTypeOptions: {format: email}, examples: [a]", "logicalType: string, logicalTypeOptions: {format: email}, examples: [a@example.com]", format]
  - [property, "logicalType: number, logicalTypeOptions: {multipleOf: 0.1, maximum: 1}, examples: [1.25]", "logicalType: number, logicalTypeOptions: {multipleOf: 0.1, maximum: 1}, examples: [0.3]", "`maximum: 1` and breaks `multipleOf"]
  - [property, "examples: [b], quality: [{metric: invalidValues, mustBe: 0, arguments: {validValues: [a]}}]", "examples: [b], quality: [{metric: invalidValues, mustBeLessThan: 9, arguments: {validValues: [a]}}]", from its quality]
public-model-without-contract:
  - [model, "name: refunds, access: public", "name: refunds, access: protected", "`refunds` is public"]
  - [model, "name: orders, version: 2, access: public", "name: Orders, version: 1, access: public", "`orders` v2"]
unclassified-column:
  - [sql, "select email as contact from people", "select count(email) as contacts from people", "people.email -> mailing.contact"]
unfollowed-sql:
  - [sql, "select to_json(people) as person from people", "select id from people", "`mailing` reads"]
expired-tolerance:
  - [tolerance, "expires: 2020-01-31", "expires: 2099-01-31", expired on 2020-01-31]
ending-but-read:
  - [ending, "select amount from orders", "select loaded_at from orders", "`orders.amount` ends on 2099-01-31, and is still read by shop.mart"]
