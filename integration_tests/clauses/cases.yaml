# Each case is a piece of a contract, with tables on which `dbt build` passes, warns or fails.
#
#   properties, quality, relationships, customProperties   go into the contract's one object, named THIS
#   sla                    goes into slaProperties
#   parent                 a second object, named PARENT, with its rows
#   passes, warns, fails   tables: a SQL VALUES list whose columns are cast to their types, `empty`,
#                          {select: ...} for a select list as it stands, or one VALUES list for each adapter and `others`
#   breaks                 the clause that each table of warns and then fails breaks, or one for them all; `a and b` for two
#   <3h>, <-4m>, <1d date> the UTC time, or date, that long ago
#   engines                the adapters on which the case applies; all by default

# Presence and keys
- id: present
  properties: [{name: code, physicalType: varchar, required: true}]
  passes: ["('x'), ('')", empty]
  fails: ["(null), ('x')"]
  breaks: code.required
- id: distinct
  properties: [{name: code, physicalType: varchar, unique: true}]
  passes: ["('a'), ('A'), (null), (null)"]
  fails: ["('a'), ('b'), ('a')"]
  breaks: code.unique
- id: two_part_key
  properties:
    - {name: line, physicalType: integer, primaryKey: true, primaryKeyPosition: 2, required: false}
    - {name: invoice, physicalType: integer, primaryKey: true, primaryKeyPosition: 1}
  passes: ["(1, 23), (12, 3), (1, 3)"]
  fails: ["(4, 5), (4, 5)", "(null, 5)"]
  breaks: primaryKey
- id: parent_exists
  parent: {properties: [{name: id, physicalType: bigint}], rows: "(7), (8), (null)"}
  properties: [{name: owner_id, physicalType: integer, relationships: [{to: PARENT.id}]}]
  passes: ["(7), (7), (null)"]
  fails: ["(9), (8)"]
  breaks: owner_id.relationship
- id: parent_pair
  parent: {properties: [{name: land, physicalType: varchar}, {name: zip, physicalType: integer}], rows: "('DE', 1), ('FR', 2)"}
  properties: [{name: land, physicalType: varchar}, {name: zip, physicalType: varchar}]
  relationships: [{from: [THIS.land, THIS.zip], to: [PARENT.land, PARENT.zip]}]
  passes: ["('DE', '1'), ('XX', null)"]
  fails: ["('DE', '2')"]
  breaks: "land,zip.relationship"
- id: own_parent
  properties:
    - {id: key, name: id, physicalType: integer}
    - {name: boss, physicalType: integer, relationships: [{to: schema/THIS/properties/key}]}
  passes: ["(1, null), (2, 1)"]
  fails: ["(1, 3), (2, 1)"]
  breaks: boss.relationship

# Names and shape
- id: shape
  properties: [{name: total, physicalType: integer}]
  passes: [{select: "cast(5 as integer) as total"}]
  fails:
    - {select: "cast(5 as integer) as amount"}
    - {select: "cast('2020-01-05' as date) as total"}
    - {select: "cast(5 as integer) as total, 1 as surplus"}
  breaks: [extra and total.column, total.column, extra]
- id: odd_names
  properties:
    - {name: order, physicalType: integer, primaryKey: true}
    - {name: Net Price, physicalName: net price, physicalType: integer, logicalTypeOptions: {maximum: 9}}
  passes: ["(1, 9)"]
  fails: ["(1, 10)", "(1, 1), (1, 2)"]
  breaks: [net price.maximum, primaryKey]

# Numbers
- id: decimal_bounds
  properties: [{name: price, physicalType: "decimal(8,2)", logicalTypeOptions: {exclusiveMinimum: 0.005, maximum: 49.999}}]
  passes: ["(0.01), (49.99), (null)"]
  fails: ["(0)", "(50)"]
  breaks: [price.exclusiveMinimum, price.maximum]
- id: wide_decimal
  properties: [{name: n, physicalType: "decimal(38,0)", logicalTypeOptions: {minimum: 0.5, maximum: 1e40, multipleOf: 0.05}}]
  passes: ["('99999999999999999999999999999999999999'), ('1')"]
  fails: ["('0')"]
  breaks: n.minimum
- id: big_integer
  properties: [{name: n, physicalType: bigint, logicalTypeOptions: {maximum: 9007199254740992}}]
  passes: ["(9007199254740992)"]
  fails: ["(9007199254740993)"]
  breaks: n.maximum
- id: float_bounds
  properties: [{name: ratio, physicalType: real, logicalTypeOptions: {minimum: 0.1, maximum: 0.3}}]
  passes: ["(0.1), (0.3)"]
  fails: ["(0.31)"]
  breaks: ratio.maximum
- id: not_a_number
  properties: [{name: ratio, physicalType: double, logicalTypeOptions: {minimum: 0}}]
  passes: ["('0'), ('Infinity')"]
  fails: ["('NaN')"]
  breaks: ratio.minimum
- id: byte_format
  properties: [{name: level, logicalType: integer, physicalType: integer, logicalTypeOptions: {format: u8}}]
  passes: ["(0), (255)"]
  fails: ["(256)", "(-1)"]
  breaks: [level.maximum, level.minimum]
- id: exclusive_flag
  properties: [{name: n, physicalType: integer, logicalTypeOptions: {minimum: 3, exclusiveMinimum: true}}]
  passes: ["(4)"]
  fails: ["(3)"]
  breaks: n.exclusiveMinimum
- id: decimal_step
  properties: [{name: fee, physicalType: "decimal(9,3)", logicalTypeOptions: {multipleOf: 0.25}}]
  passes: ["(0.75), (-2.5), (0), (null)"]
  fails: ["(0.251)"]
  breaks: fee.multipleOf
- id: float_step
  properties: [{name: fee, physicalType: double, logicalTypeOptions: {multipleOf: 0.1}}]
  passes: ["('0.3'), ('-1.7'), ('1e15'), (null)"]
  fails: ["('0.31')", "('NaN')"]
  breaks: fee.multipleOf
- id: integer_step
  properties: [{name: n, physicalType: smallint, logicalTypeOptions: {multipleOf: 2.5}}]
  passes: ["(5), (-10)"]
  fails: ["(2)"]
  breaks: n.multipleOf
- id: number_enum
  properties: [{name: n, physicalType: "decimal(4,1)", enum: [1, 2.50, 2.55, 1000000]}]
  passes: ["(1), (2.5), (null)"]
  fails: ["(2.6)"]
  breaks: n.enum

# Dates and times
- id: date_bounds
  properties: [{name: born, physicalType: date, logicalTypeOptions: {minimum: "1990-05-01", exclusiveMaximum: "2001-01-01"}}]
  passes: ["('1990-05-01'), ('2000-12-31')"]
  fails: ["('1990-04-30')", "('2001-01-01')"]
  breaks: [born.minimum, born.exclusiveMaximum]
- id: zoned_bound
  properties: [{name: seen, physicalType: timestamptz, logicalTypeOptions: {minimum: "2021-06-01 00:00:00"}}]
  passes: ["('2021-06-01 02:00:00+02:00')"]
  fails: ["('2021-06-01 01:59:59+02:00')"]
  breaks: seen.minimum
- id: local_bound
  properties:
    - {name: seen, physicalType: timestamp, logicalTypeOptions: {maximum: "2021-06-01T10:00:00Z", defaultTimezone: Europe/Berlin}}
  passes: ["('2021-06-01 12:00:00')"]
  fails: ["('2021-06-01 12:00:01')"]
  breaks: seen.maximum
- id: time_bound
  properties: [{name: opens, physicalType: time, logicalTypeOptions: {minimum: "09:00"}}]
  passes: ["('09:00:00')"]
  fails: ["('08:59:59')"]
  breaks: opens.minimum
- id: date_in_text
  properties: [{name: due, logicalType: date, physicalType: varchar, logicalTypeOptions: {minimum: "2020-01-01"}}]
  passes: ["('2020-02-29'), (null)"]
  fails: ["('2019-12-31')", "('2021-02-29')"]
  breaks: [due.minimum, due.type]

# Text
- id: characters
  properties: [{name: word, physicalType: varchar, logicalTypeOptions: {minLength: 2, maxLength: 4}}]
  passes: ["('ok'), ('日本語😀'), (null)"]
  fails: ["('é')", "('fives')"]
  breaks: [word.minLength, word.maxLength]
- id: type_length
  engines: [duckdb, postgres]
  properties: [{name: word, physicalType: "varchar(2)"}]
  passes: [{select: "cast('ab' as varchar) as word"}]
  fails: [{select: "cast('abc' as varchar) as word"}]
  breaks: word.maxLength
- id: search
  properties: [{name: sku, physicalType: varchar, logicalTypeOptions: {pattern: '\b[A-Z]{2}\d$'}}]
  passes: ["('AB1'), ('no. XY7'), (null)"]
  fails: ["('AB1 ')", "('xAB1')", "('AB٣')"]
  breaks: sku.pattern
- id: awkward_enum
  properties:
    - name: state
      physicalType: varchar
      enum: [{value: "won't"}, {value: "{{ 1 + 1 }}"}, "ref('x')", "007", "no", "100%"]
  passes: ["('{{ 1 + 1 }}'), ('007'), ('no'), ('100%'), (concat('won', chr(39), 't')), (concat('ref(', chr(39), 'x', chr(39), ')'))"]
  fails: ["('2')", "('NO')"]
  breaks: state.enum
- id: email
  properties: [{name: address, physicalType: varchar, logicalTypeOptions: {format: email}}]
  passes: ["('first.last+tag@mail.example.org'), (null)"]
  fails: ["('a@b@example.org')", "('two words@example.org')"]
  breaks: address.format
- id: uuid
  properties: [{name: key, physicalType: varchar, logicalTypeOptions: {format: uuid}}]
  passes: ["('0F8FAD5B-D9CB-469F-A165-70867728950E')"]
  fails: ["('0f8fad5b-d9cb-469f-a165-70867728950')"]
  breaks: key.format
- id: uri
  properties: [{name: link, physicalType: varchar, logicalTypeOptions: {format: uri}}]
  passes: ["('https://example.org/a%20b?q=[1]#top'), ('urn:isbn:0451450523')"]
  fails: ["('example.org/a')", "('https://example.org/a b')"]
  breaks: link.format
- id: hostname
  properties: [{name: host, physicalType: varchar, logicalTypeOptions: {format: hostname}}]
  passes: ["('db-1.example.org'), ('localhost')"]
  fails: ["('-db.example.org')"]
  breaks: host.format
- id: addresses
  properties:
    - {name: four, physicalType: varchar, logicalTypeOptions: {format: ipv4}}
    - {name: six, physicalType: varchar, logicalTypeOptions: {format: ipv6}}
  passes: ["('192.0.2.255', '2001:db8::1'), ('0.0.0.0', '::'), (null, '::ffff:192.0.2.1')"]
  fails: ["('192.0.2.256', '::1')", "('192.0.2.1', '1::2::3')"]
  breaks: [four.format, six.format]

# Nested data
- id: list
  properties:
    - name: scores
      physicalType: "integer[]"
      logicalTypeOptions: {minItems: 1, maxItems: 3, uniqueItems: true}
      items: {logicalType: integer, required: true, logicalTypeOptions: {maximum: 10}}
  passes: [{others: "(array[1, 10]), (null)", spark: "(array(1, 10)), (null)"}]
  fails:
    - {others: "(array[2, 2])", spark: "(array(2, 2))"}
    - {others: "(array[11])", spark: "(array(11))"}
    - {others: "(array[1, null])", spark: "(array(1, null))"}
    - {others: "(array[1, 2, 3, 4])", spark: "(array(1, 2, 3, 4))"}
  breaks: [scores.uniqueItems, "scores[].maximum", "scores[].required", scores.maxItems]
- id: vector
  properties: [{name: embedding, logicalType: vector, logicalTypeOptions: {dimensions: 2}}]
  passes: [{others: "(array[0.5, 1]), (null)", spark: "(array(0.5, 1)), (null)"}]
  fails: [{others: "(array[0.5])", spark: "(array(0.5))"}]
  breaks: embedding.dimensions
- id: record
  properties:
    - name: address
      logicalType: object
      properties:
        - {name: zip, logicalType: string, required: true, logicalTypeOptions: {minLength: 5}}
        - {name: floor_number, logicalType: integer}
  passes:
    - duckdb: "({'zip': '10115', 'floor_number': null}), (null)"
      postgres: "('{\"zip\": \"10115\"}'), (null)"
      trino: "(row(row('10115', 1))), (row(null))"
      spark: "(struct(struct('10115', 1))), (null)"
  fails:
    - duckdb: "({'zip': null, 'floor_number': 1})"
      postgres: "('{\"zip\": null}')"
      trino: "(row(row(null, 1)))"
      spark: "(struct(struct(null, 1)))"
    - duckdb: "({'zip': '101', 'floor_number': 1})"
      postgres: "('{\"zip\": \"101\"}')"
      trino: "(row(row('101', 1)))"
      spark: "(struct(struct('101', 1)))"
  breaks: [address.zip.required, address.zip.minLength]
- id: list_of_records
  properties:
    - name: lines
      logicalType: array
      items:
        logicalType: object
        properties: [{name: quantity, logicalType: integer, logicalTypeOptions: {minimum: 1}}]
  passes:
    - {duckdb: "([{'quantity': 1}])", postgres: "('[{\"quantity\": 1}]'), ('[]')", trino: "(array[row(1)])", spark: "(array(struct(1)))"}
  fails:
    - {duckdb: "([{'quantity': 0}])", postgres: "('[{\"quantity\": 0}]')", trino: "(array[row(0)])", spark: "(array(struct(0)))"}
  breaks: "lines[].quantity.minimum"
- id: lookup
  properties:
    - name: stock
      logicalType: map
      logicalTypeOptions: {maxProperties: 1}
      map:
        key: {logicalType: string, logicalTypeOptions: {maxLength: 2}}
        value: {logicalType: integer, logicalTypeOptions: {minimum: 0}}
  passes:
    - {postgres: "('{\"de\": 0}'), (null)", spark: "(map('de', 0)), (null)", others: "(map(array['de'], array[0])), (null)"}
  fails:
    - {postgres: "('{\"deu\": 0}')", spark: "(map('deu', 0))", others: "(map(array['deu'], array[0]))"}
    - {postgres: "('{\"de\": -1}')", spark: "(map('de', -1))", others: "(map(array['de'], array[-1]))"}
    - {postgres: "('{\"a\": 1, \"b\": 1}')", spark: "(map('a', 1, 'b', 1))", others: "(map(array['a', 'b'], array[1, 1]))"}
  breaks: ["stock[key].maxLength", "stock[value].minimum", stock.maxProperties]
- id: document
  properties:
    - name: payload
      logicalType: object
      physicalType: json
      logicalTypeOptions: {required: [kind]}
      properties:
        - {name: count, logicalType: integer, logicalTypeOptions: {minimum: 0}}
        - {name: "a.b/c", logicalType: boolean}
        - {name: sent, logicalType: timestamp, logicalTypeOptions: {minimum: "2020-01-01T00:00:00Z"}}
        - {name: tags, logicalType: array, logicalTypeOptions: {uniqueItems: true}, items: {logicalType: string, enum: [x, z]}}
  passes:
    - "('{\"kind\": 1, \"count\": 2.0, \"a.b/c\": true, \"sent\": \"2020-01-01T01:00:00+01:00\", \"tags\": [\"x\", \"z\"]}'),
       ('{\"kind\": \"\", \"count\": null, \"tags\": []}'), (null)"
  fails:
    - "('{\"kind\": null}')"
    - "('[1]')"
    - "('{\"kind\": 1, \"count\": \"2\"}')"
    - "('{\"kind\": 1, \"count\": 2.5}')"
    - "('{\"kind\": 1, \"count\": -1}')"
    - "('{\"kind\": 1, \"a.b/c\": 1}')"
    - "('{\"kind\": 1, \"sent\": \"2020-13-01T00:00:00\"}')"
    - "('{\"kind\": 1, \"sent\": \"2020-01-01T00:59:59+01:00\"}')"
    - "('{\"kind\": 1, \"tags\": [\"x\", \"x\"]}')"
    - "('{\"kind\": 1, \"tags\": [\"w\"]}')"
    - "('{\"kind\": 1, \"tags\": \"x\"}')"
  breaks:
    - payload.kind.required
    - payload.type
    - payload.count.type
    - payload.count.type
    - payload.count.minimum
    - payload.a.b/c.type
    - payload.sent.type
    - payload.sent.minimum
    - payload.tags.uniqueItems
    - payload.tags[].enum
    - payload.tags.type

# Quality rules
- id: null_share
  properties: [{name: n, physicalType: integer, quality: [{metric: nullValues, unit: percent, mustBeLessThan: 33.334}]}]
  passes: ["(1), (2), (null)", empty]
  fails: ["(1), (null)"]
  breaks: n.nullValues
- id: markers
  properties:
    - {name: n, physicalType: integer, quality: [{metric: missingValues, arguments: {missingValues: ["n/a", -1, ""]}, mustBe: 2}]}
  passes: ["(-1), (null), (0)"]
  fails: ["(-1), (0)"]
  breaks: n.missingValues
- id: valid_and_shaped
  properties:
    - name: unit
      physicalType: varchar
      quality: [{metric: invalidValues, arguments: {validValues: [m, km, FT, null], pattern: "^[a-z]+$"}, mustBeLessOrEqualTo: 1}]
  passes: ["('m'), ('mi'), (null), (null)"]
  fails: ["('FT'), ('mi')"]
  breaks: unit.invalidValues
- id: surplus
  properties: [{name: n, physicalType: integer, quality: [{metric: duplicateValues, mustBe: 2}]}]
  passes: ["(5), (5), (5), (null), (null)"]
  fails: ["(5), (5), (6)"]
  breaks: n.duplicateValues
- id: surplus_pairs
  properties: [{name: a, physicalType: varchar}, {name: b, physicalType: varchar}]
  quality: [{metric: duplicateValues, arguments: {properties: [a, b]}}]
  passes: ["('x', 'yz'), ('xy', 'z'), ('x', null), ('x', null)"]
  fails: ["('x', 'y'), ('x', 'y')"]
  breaks: "a,b.duplicateValues"
- id: size_between
  properties: [{name: n, physicalType: integer}]
  quality: [{metric: rowCount, mustBeBetween: [1, 4], mustNotBe: 3}]
  passes: ["(1), (1)"]
  fails: ["(1)", "(1), (1), (1)", "(1), (1), (1), (1)"]
  breaks: rowCount
- id: size_outside
  properties: [{name: n, physicalType: integer}]
  quality: [{rule: rowCount, mustNotBeBetween: [1, 3], mustBeGreaterThan: 0}]
  passes: ["(1)"]
  fails: ["(1), (1)", empty]
  breaks: rowCount
- id: old_rule_names
  properties: [{name: unit, physicalType: varchar, quality: [{rule: validValues, validValues: [g]}, {rule: nullCheck}]}]
  passes: ["('g')"]
  fails: ["('t')", "(null)"]
  breaks: [unit.invalidValues, unit.nullValues]
- id: soft_and_hard
  properties:
    - name: n
      physicalType: integer
      quality: [{metric: nullValues, mustBe: 0, severity: Minor}, {metric: nullValues, mustBeLessThan: 3, severity: critical}]
  passes: ["(1)"]
  warns: ["(1), (null)"]
  fails: ["(1), (null), (null), (null)"]
  breaks: [n.nullValues, n.nullValues.2]
- id: query
  properties:
    - name: order
      physicalType: integer
      quality: [{type: sql, query: "select sum(${field}) from ${schema}.{table} t where '{a};' <> ''; -- done", mustBeGreaterOrEqualTo: 5}]
  passes: ["(2), (3)"]
  fails: ["(2), (2)", empty]
  breaks: order.sql
- id: row_rule
  properties: [{name: low, physicalType: integer}, {name: high, physicalType: integer}]
  quality: [{id: ordered, type: sql, query: "SELECT COUNT(1) AS n FROM {object} t WHERE t.high < low -- swapped", mustBe: 0}]
  passes: ["(1, 2), (2, 2), (null, 1)", empty]
  fails: ["(1, 2), (3, 2)"]
  breaks: ordered
- id: row_rule_as_a_metric
  properties:
    - name: n
      physicalType: integer
      quality: [{id: few, type: sql, query: "select count(*) from THIS where {property} < 0 or n > 9;", mustBeLessThan: 2}]
  passes: ["(1), (-1), (null)"]
  fails: ["(10), (-1)"]
  breaks: few
- id: query_of_two_tables
  parent: {properties: [{name: n, physicalType: integer}], rows: "(1), (2)"}
  properties: [{name: n, physicalType: integer}]
  quality:
    - type: sql
      query: |
        with PARENT as (select * from {{ ref('PARENT') }})
        select (select count(THIS.n) from THIS) = (select count(*) from PARENT)
      mustBe: true
  passes: ["(5), (6)"]
  fails: ["(5)"]
  breaks: sql
- id: dbt_test
  properties:
    - name: n
      physicalType: integer
      quality: [{type: custom, engine: dbt, implementation: unique}, {type: custom, engine: dbt, implementation: not_null, severity: warning}]
  passes: ["(1), (2)"]
  warns: ["(1), (null)"]
  fails: ["(1), (1)"]
  breaks: [not_null, unique]
- id: recent_rows
  customProperties: [{property: dbt, value: {window: {column: loaded, last: 2d}, filter: "n <> -9"}}]
  properties: [{name: n, physicalType: integer, logicalTypeOptions: {minimum: 0}}, {name: loaded, physicalType: timestamp}]
  quality: [{metric: rowCount, mustBeGreaterThan: 1}]
  passes: ["(-1, '<49h>'), (-9, '<1h>'), (1, '<1h>')"]
  fails: ["(-1, '<47h>'), (1, '<1h>')", "(-1, null), (1, '<1h>')"]
  breaks: n.minimum

# Service levels
- id: fresh
  properties: [{name: loaded, physicalType: timestamp}]
  sla: [{property: ly, value: PT6H, element: THIS.loaded, customProperties: [{property: dbt, value: {warn_after: 2h}}]}]
  passes: ["('<1h>'), ('<400d>')"]
  warns: ["('<5h>')"]
  fails: ["('<7h>'), ('<-90m>')", "(null)", empty]
  breaks: loaded.freshness
- id: fresh_with_zone
  properties: [{name: loaded, physicalType: timestamptz}]
  sla: [{property: Freshness, value: 3 hours}]
  passes: ["('<1h>+00:00')"]
  fails: ["('<1h>+03:00')"]
  breaks: loaded.freshness
- id: fresh_local
  properties: [{name: loaded, physicalType: timestamp, logicalTypeOptions: {defaultTimezone: Asia/Tokyo}}]
  sla: [{property: latency, value: 3, unit: h, element: loaded}]
  passes: ["('<-8h>')"]
  fails: ["('<1h>')"]
  breaks: loaded.freshness
- id: fresh_date
  properties: [{name: booked, physicalType: date}]
  sla: [{property: latency, value: 25, unit: h, element: THIS.booked}]
  passes: ["('<0d date>')", "('<1d date>')"]
  fails: ["('<3d date>'), ('<-2d date>')"]
  breaks: booked.freshness
- id: rhythm
  properties: [{name: loaded, physicalType: timestamp}]
  sla: [{property: frequency, value: 1, unit: d, element: THIS.loaded}]
  passes: ["('<20h>')"]
  warns: ["('<25h>')"]
  breaks: loaded.frequency
- id: complete
  properties: [{name: amount, physicalType: integer, criticalDataElement: true}, {name: note, physicalType: varchar}]
  sla: [{property: completeness, value: "80%"}]
  passes: ["(1, null), (2, null), (3, null), (4, null), (null, null)"]
  fails: ["(1, 'x'), (2, 'x'), (3, 'x'), (null, 'x')", empty]
  breaks: amount.completeness
- id: complete_by_guess
  properties: [{name: amount, physicalType: integer}, {name: note, physicalType: varchar}]
  sla: [{property: completeness, value: 99.5}]
  passes: ["(1, 'x')"]
  warns: ["(1, null)"]
  fails: [empty]
  breaks: [note.completeness, completeness]
- id: arrivals
  parent: {properties: [{name: ref, physicalType: integer}], rows: "(1), (2), (3), (4), (4), (null)"}
  properties: [{name: id, physicalType: integer, primaryKey: true}]
  sla:
    - {property: completeness, value: 75, element: THIS, customProperties: [{property: dbt, value: {compare_to: {model: PARENT, columns: [ref]}}}]}
  passes: ["(1), (2), (3)"]
  fails: ["(1), (4), (9)"]
  breaks: id.arrived
- id: kept
  properties: [{name: loaded, physicalType: timestamp}]
  sla: [{property: retention, value: 2, unit: mo, element: THIS.loaded}]
  passes: ["('<55d>'), (null)"]
  warns: ["('<65d>')"]
  breaks: loaded.retention
