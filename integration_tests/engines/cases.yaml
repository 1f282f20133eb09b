# More clause cases, where engines are most likely to differ. The format is that of ../clauses/cases.yaml.
- id: stamp_in_text
  properties: [{name: seen, logicalType: timestamp, physicalType: varchar, logicalTypeOptions: {minimum: "2021-06-01T10:00:00Z", maximum: "2021-06-01T10:00:00.5Z"}}]
  passes:
    - "('2021-06-01T10:00'), ('2021-06-01 10:00:00.123456789'), ('2021-06-01T10:00Z'), ('2021-06-01 12:00+02'),
       ('2021-06-01T15:30:00+0530'), ('2021-06-01 07:00:00.25-03:00'),
       ('2021-06-01 10:00:00 UTC'), ('2021-06-01 10:00 Z'), ('2021-06-01 02:00:00.000 -0800')"
  fails: ["('2021-06-01T10:00:00.5001')", "('2021-06-01 11:59:59+02')"]
  breaks: [seen.maximum, seen.minimum]
- id: clock_in_text
  properties: [{name: opens, logicalType: time, physicalType: varchar, logicalTypeOptions: {minimum: "09:00"}}]
  passes: ["('09:00'), ('23:59:59.999'), ('09:30:00Z'), ('12:00:00+02'), ('12:00:00+0200'), ('12:00:00+02:00'), ('12:00:00 +02:00')"]
  fails: ["('10:00:00+02:00')"]
  breaks: opens.minimum
- id: number_in_text
  properties: [{name: n, logicalType: number, physicalType: varchar, logicalTypeOptions: {minimum: 0.5, multipleOf: 0.5}}]
  passes: ["('.5'), (' 2 '), ('+1e3'), ('3.')"]
  fails: ["('x')"]
  breaks: n.type
- id: short_float_rule
  properties: [{name: rate, physicalType: real}]
  quality: [{type: sql, query: "select max(rate) from {object}", mustBeLessOrEqualTo: 0.1}]
  passes: ["(0.1)"]
  fails: ["(0.1000001)"]
  breaks: sql
- id: escapes
  properties: [{name: path, physicalType: varchar, enum: ['a\', "b;c", "${x.y}", "-- d"]}]
  passes: ["(concat('a', chr(92))), (concat('b', chr(59), 'c')), (concat('$', '{x.y}')), ('-- d')"]
  fails: ["('')"]
  breaks: path.enum
- id: line_end
  properties: [{name: key, physicalType: varchar, logicalTypeOptions: {format: hostname}}]
  fails: ["(concat('a', chr(10)))", "(concat('?', chr(10), 'a'))"]
  breaks: key.format
- id: flag
  properties: [{name: open, physicalType: boolean, enum: [true]}]
  passes: ["(true), (null)"]
  fails: ["(false)"]
  breaks: open.enum
- id: odd_fields
  properties:
    - name: n
      physicalType: integer
    - name: box
      logicalType: object
      logicalTypeOptions: {minProperties: 2}
      properties:
        - {name: net weight, physicalType: "decimal(5,2)", logicalTypeOptions: {minimum: 1}}
        - {name: Order, physicalType: timestamptz}
  passes:
    - {spark: "(1, struct(1, '2020-01-01'))", others: "(1, row(1, '2020-01-01'))"}
  fails:
    - {spark: "(1, struct(0, '2020-01-01'))", others: "(1, row(0, '2020-01-01'))"}
    - {spark: "(1, struct(1, null))", others: "(1, row(1, null))"}
  breaks: [box.net weight.minimum, box.minProperties]
- id: map_entry
  properties:
    - name: stock
      physicalType: "map(varchar, integer)"
      properties: [{name: de, logicalType: integer, required: true}]
  passes: [{spark: "(map('de', 0))", others: "(map(array['de'], array[0]))"}]
  fails: [{spark: "(map('fr', 0))", others: "(map(array['fr'], array[0]))"}]
  breaks: stock.de.required
- id: json_map
  properties:
    - name: stock
      logicalType: map
      physicalType: json
      logicalTypeOptions: {maxProperties: 2}
      map:
        key: {logicalType: string, logicalTypeOptions: {maxLength: 3}}
        value: {logicalType: array, logicalTypeOptions: {uniqueItems: true, maxItems: 4}}
  passes: ["('{\"a.b\": [1, \"1\", {\"a\": 1}, {\"a\": 2}], \"c\": null}'), ('{}')"]
  fails: ["('{\"long\": []}')", "('{\"a\": [[1], [1]]}')", "('{\"a\": [], \"b\": [], \"c\": []}')"]
  breaks: ["stock[key].maxLength", "stock[value].uniqueItems", stock.maxProperties]
- id: broken_json
  properties: [{name: body, logicalType: object, physicalType: varchar, properties: [{name: a, logicalType: number}]}]
  passes: ["('{\"a\": -1.5e3}')"]
  fails: ["('{\"a\": ')"]
  breaks: body.type
- id: logical_types
  properties:
    - {name: a, physicalType: varchar, logicalType: integer}
    - {name: b, physicalType: varchar, logicalType: number}
    - {name: c, physicalType: varchar, logicalType: date}
    - {name: d, physicalType: varchar, logicalType: timestamp}
    - {name: e, physicalType: varchar, logicalType: boolean}
    - {name: f, physicalType: varchar, logicalType: object}
    - {name: g, physicalType: varchar, logicalType: array}
    - {name: h, physicalType: "decimal(8,2)", logicalType: integer}
  passes: ["('-12', '1e3', '2024-02-29', '2024-02-29T10:00:00Z', 'true', '{}', '[1]', 7.00)"]
  fails: ["('1.5', '1,5', '2023-02-29', '2024-02-29 25:00:00', 'maybe', '[1]', '{}', 7.01)"]
  breaks: a.type and b.type and c.type and d.type and e.type and f.type and g.type and h.type
- id: deadline
  properties: [{name: booked, physicalType: date}]
  sla: [{property: timeOfAvailability, value: "09:00", element: booked}]
  passes: ["('<0d date>')"]
  fails: ["('<4d date>')"]
  breaks: booked.timeOfAvailability
- id: rows_each_day
  properties: [{name: loaded, physicalType: timestamp}]
  sla: [{property: throughput, value: 1, unit: rows/day, element: loaded}]
  passes: ["('<0d>'), ('<1d>'), ('<2d>'), ('<3d>')"]
  fails: ["('<0d>'), ('<1d>'), ('<3d>')"]
  breaks: loaded.throughput
- id: late_rows
  properties:
    - {name: happened, physicalType: timestamp, logicalTypeOptions: {defaultTimezone: Asia/Tokyo}}
    - {name: arrived, physicalType: timestamp, logicalTypeOptions: {timezone: false}}
  sla: [{property: latency, value: 1h, element: happened, customProperties: [{property: dbt, value: {arrived_at: arrived}}]}]
  passes: ["('2020-01-02 09:00:00', '2020-01-02 01:00:00'), ('2019-01-01 00:00:00', '2020-01-01 00:00:00')"]
  fails: ["('2020-01-02 09:00:00', '2020-01-02 01:00:01')"]
  breaks: happened.rowLatency
- id: failing_rows
  properties:
    - name: n
      physicalType: integer
      logicalTypeOptions: {minimum: 0}
      customProperties: [{property: dbt, value: {severity: warn}}]
  sla: [{property: errorRate, value: 50, unit: percent}]
  warns: ["(-1), (1)"]
  fails: ["(-1), (-1), (1)"]
  breaks: [n.minimum, errorRate]
