# More cases in the format of cases.yaml, for dbt on DuckDB and Postgres alone: the exports and other engines skip them.

- id: parent_day
  parent: {properties: [{name: starts, physicalType: timestamp}], rows: "('2024-03-01 00:00:00'), ('2024-03-02 12:00:00')"}
  properties:
    - {name: booked, physicalType: date, relationships: [{to: PARENT.starts}]}
    - {name: seen, physicalType: timestamptz, relationships: [{to: PARENT.starts}]}
  passes: ["('2024-03-01', '2024-03-02 13:00:00+01:00')"]
  fails: ["('2024-03-02', '2024-03-02 13:00:00+01:00')"]
  breaks: booked.relationship
- id: parent_uuid
  parent: {properties: [{name: id, physicalType: uuid}], rows: "('0f8fad5b-d9cb-469f-a165-70867728950e')"}
  properties: [{name: owner_id, physicalType: varchar, relationships: [{to: PARENT.id}]}]
  passes: ["('0F8FAD5B-D9CB-469F-A165-70867728950E')"]
- id: time_bound_abroad
  properties: [{name: opens, physicalType: time, logicalTypeOptions: {minimum: "08:00:00+10:00", maximum: "18:00:00+10:00"}}]
  passes: ["('22:00:00'), ('03:00:00'), ('08:00:00'), (null)"]
  fails: ["('21:59:59')", "('08:00:01')"]
  breaks: [opens.minimum, opens.maximum]
- id: calendar_ends
  properties:
    - {name: east, physicalType: timestamp, logicalTypeOptions: {maximum: "9999-12-31T23:59:59Z", defaultTimezone: Asia/Tokyo}}
    - {name: west, physicalType: timestamp, logicalTypeOptions: {minimum: "0001-01-01T00:00:00Z", defaultTimezone: America/Lima}}
  passes: ["('9999-12-31 00:00:00', '2020-01-01 00:00:00')"]
- id: nanoseconds
  engines: [duckdb]
  properties:
    - name: loaded
      physicalType: timestamp
      logicalTypeOptions: {maximum: "9999-12-31"}
      customProperties: [{property: dbt, value: {data_type: timestamp_ns}}]
  sla: [{property: latency, value: 1d, element: THIS.loaded}]
  passes: [{select: "cast(now() at time zone 'UTC' as timestamp_ns) as loaded"}]
- id: matrix
  properties: [{name: grid, physicalType: "integer[][]", logicalTypeOptions: {maxItems: 2, uniqueItems: true}}]
  passes: [{select: "array[array[1, 1], array[1, 2]] as grid"}]
  fails: [{select: "array[array[1, 2], array[1, 2]] as grid"}]
  breaks: grid.uniqueItems
- id: json_in_text
  properties:
    - {name: payload, logicalType: object, physicalType: varchar, properties: [{name: size, logicalType: integer, required: true}]}
  passes: ["('{\"size\": 1, \"more\": [[], {\"a\": [true, null, -1.5e3, \"]é\"]}]}'), (null)"]
  fails: ["('{\"size\": 1}'), ('{\"size\": 1'), ('')"]
  breaks: payload.type
- id: endless_markers
  properties:
    - {name: ratio, physicalType: double, quality: [{metric: missingValues, arguments: {missingValues: ["-.inf", ".nan"]}, mustBe: 2}]}
    - {name: ends, physicalType: date, quality: [{metric: missingValues, arguments: {missingValues: [infinity]}, mustBe: 1}]}
  passes: ["('-Infinity', 'infinity'), ('NaN', '-infinity'), ('Infinity', '2020-01-01')"]
- id: local_marker
  properties:
    - name: seen
      physicalType: timestamptz
      logicalTypeOptions: {defaultTimezone: Europe/Berlin}
      quality: [{metric: missingValues, arguments: {missingValues: ["2000-01-01 00:00:00"]}}]
  fails: ["('2000-01-01 00:00:00+01:00')"]
  breaks: seen.missingValues
- id: padded_code
  properties: [{name: grade, physicalType: "char(3)", enum: ["A  ", "AB"]}]
  passes: ["('A  '), ('AB'), (null)"]
  fails: ["(' A')"]
  breaks: grade.enum
- id: zone_after_a_space
  properties:
    - {name: seen, logicalType: timestamp, physicalType: varchar, logicalTypeOptions: {minimum: "2021-06-01T10:00:00Z", maximum: "2021-06-01T10:00:00Z"}}
  passes: ["('2021-06-01 10:00:00 UTC'), ('2021-06-01 10:00:00.000 Z'), ('2021-06-01 12:00:00 +02:00'), ('2021-06-01 02:00:00 -0800')"]
  fails: ["('2021-06-01 10:00:01 UTC')", "('2021-06-01 10:00:00 +02:00')"]
  breaks: [seen.maximum, seen.minimum]
- id: short_float_rule
  properties: [{name: rate, physicalType: real}]
  quality: [{type: sql, query: "select max(rate) from {object}", mustBeLessOrEqualTo: 0.1}]
  passes: ["(0.1)"]
  fails: ["(0.1000001)"]
  breaks: sql
- id: long_float_rule
  properties: [{name: rate, physicalType: double}]
  quality: [{type: sql, query: "select max(rate) from {object}", mustBeLessOrEqualTo: 0.1}]
  fails: ["(0.10000000149011612)"]
  breaks: sql
- id: typed_text
  properties:
    - {name: n, physicalType: string, logicalType: integer}
    - {name: day, physicalType: string, logicalType: date}
    - {name: flag, physicalType: string, logicalType: boolean}
    - {name: doc, physicalType: string, logicalType: object}
  passes: ["('-12', '2024-02-29', 'true', '{}'), (null, null, null, null)"]
  fails: ["('abc', null, null, null)", "(null, '2023-02-29', null, null)", "(null, null, 'maybe', null)", "(null, null, null, '[1]')"]
  breaks: [n.type, day.type, flag.type, doc.type]
- id: typed_numbers_and_json
  properties:
    - {name: n, physicalType: "decimal(9,2)", logicalType: integer}
    - {name: doc, physicalType: json, logicalType: object}
  passes: ["(3.00, '{\"a\": 1}'), (null, null)"]
  fails: ["(3.50, null)", "(null, '7')"]
  breaks: [n.type, doc.type]
- id: typed_map_keys
  engines: [duckdb]
  properties:
    - {name: m, logicalType: map, map: {key: {physicalType: text, logicalType: integer}, value: {logicalType: integer}}}
  passes: ["(map(['1'], [2]))"]
  fails: ["(map(['x'], [2]))"]
  breaks: "m[key].type"
- id: more_typed_text
  properties:
    - {name: n, physicalType: varchar, logicalType: number}
    - {name: seen, physicalType: varchar, logicalType: timestamp}
    - {name: items, physicalType: varchar, logicalType: array}
  passes: ["('-1.25', '2024-02-29T10:00:00Z', '[]'), ('1e3', '2024-02-29 10:00:00.5', '[1, \"a\"]'), (null, null, null)"]
  fails: ["('1,5', null, null)", "(null, '2024-02-29 25:00:00', null)", "(null, null, '{}')"]
  breaks: [n.type, seen.type, items.type]
