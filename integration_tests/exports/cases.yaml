# Cases for what only the exports can get wrong, in the format of clauses/cases.yaml.
- id: text_with_template_marks
  properties:
    - {name: v, logicalType: string, physicalType: varchar,
       quality: [{metric: invalidValues, arguments: {validValues: ["${7*7}", "{% a %}", "{#", " :name", '\:b', "%s", "{batch}", "it's"]}}]}
  passes: ["('${7*7}'), ('{% a %}'), ('{#'), (' :name'), ('\\:b'), ('%s'), ('{batch}'), ('it''s')"]
  fails: ["('49')"]
  breaks: v.invalidValues
- id: pattern_with_groups_and_counts
  properties:
    - {name: Mixed Case, logicalType: string, physicalType: varchar, logicalTypeOptions: {pattern: '^(?:ab|c:d){2}%\d\b'}}
    - {name: filter, logicalType: string, physicalType: varchar, unique: true, logicalTypeOptions: {pattern: '^(?:ab){2}%$'}}
  passes: ["('abc:d%1', 'abab%')"]
  fails: ["('ab%1', null)", "('abab%1x', null)", "(null, 'abab')", "(null, 'abab%'), (null, 'abab%')"]
  breaks: [Mixed Case.pattern, Mixed Case.pattern, filter.pattern, filter.unique]
- id: folded_name
  properties: [{name: OrderId, logicalType: integer, physicalType: integer, required: true, logicalTypeOptions: {exclusiveMinimum: 0}}]
  passes: ["(1)"]
  fails: ["(0)", "(null)"]
  breaks: [OrderId.exclusiveMinimum, OrderId.required]
- id: query_with_a_join
  parent: {properties: [{name: id, logicalType: integer, physicalType: integer}], rows: "(1), (2)"}
  properties: [{name: v, logicalType: integer, physicalType: integer}]
  quality:
    - {type: sql, query: "select count(*) > 0 from {object} as o join PARENT as p on p.id = o.v::int -- matched"}
  passes: ["(1)"]
  fails: ["(3)"]
  breaks: sql
- id: held_as_text
  properties:
    - {name: n, logicalType: integer, physicalType: varchar}
    - {name: x, logicalType: number, physicalType: varchar}
    - {name: b, logicalType: boolean, physicalType: varchar}
    - {name: d, logicalType: date, physicalType: varchar}
  passes: ["(' -1.0', '1e3', 'True', '2024-02-29'), ('7', '.5', 'n', '2024-01-31t09:00:00z'), (null, null, null, null)"]
  fails: ["('1.5', '1', '1', null)", "('1', 'abc', '1', null)", "('1', '1', 'maybe', null)", "('1', '1', '1', '2023-02-29')"]
  breaks: [n.type, x.type, b.type, d.type]
- id: held_as_number
  properties: [{name: v, logicalType: boolean, physicalType: integer}]
  passes: ["(0), (1), (null)"]
  fails: ["(2)"]
  breaks: v.type
- id: whole_steps
  properties: [{name: v, logicalType: integer, physicalType: "decimal(9,2)", logicalTypeOptions: {multipleOf: 2.5}}]
  passes: ["(5), (null)"]
  fails: ["(2.5)", "(1)"]
  breaks: [v.type, v.multipleOf]

# A window or a filter limits some clauses and not others. In each table, the row that decides lies outside the limit.
- id: limited_retention
  customProperties: &limited [{property: dbt, value: {window: {column: loaded, last: 3d}, filter: "n <> -9"}}]
  properties: &timed [{name: n, physicalType: integer}, {name: loaded, physicalType: timestamp}]
  sla: [{property: retention, value: 1, unit: y, element: THIS.loaded}]
  passes: ["(1, '<1h>'), (1, '<300d>')"]
  warns: ["(1, '<1h>'), (1, '<400d>')", "(1, '<1h>'), (-9, '<400d>')"]
  breaks: loaded.retention
- id: limited_freshness
  customProperties: *limited
  properties: *timed
  sla: [{property: latency, value: 5, unit: d, element: THIS.loaded}]
  passes: ["(1, '<4d>')", "(-9, '<1h>')"]
  fails: ["(1, '<6d>')"]
  breaks: loaded.freshness
- id: limited_counts
  customProperties: *limited
  properties: *timed
  quality:
    - {metric: rowCount, mustNotBeBetween: [0, 2]}
    - {type: sql, query: "select count(*) from {object} where n = 7", mustBe: 0}
  passes: ["(1, '<9d>'), (1, '<1h>')", "(7, '<9d>'), (1, '<1h>')"]
  fails: ["(1, '<9d>')", "(1, '<9d>'), (7, '<1h>')"]
  breaks: [rowCount, sql]
- id: limited_arrivals
  customProperties: *limited
  parent: {properties: [{name: n, physicalType: integer}], rows: "(1), (-9)"}
  properties: *timed
  sla: [{property: completeness, value: 100, element: THIS.n, customProperties: [{property: dbt, value: {compare_to: {model: PARENT}}}]}]
  passes: ["(1, '<9d>'), (-9, '<1h>')"]
  fails: ["(1, '<1h>')"]
  breaks: n.arrived
- id: limited_keys
  customProperties: *limited
  parent: {properties: [{name: n, physicalType: integer}], rows: "(1), (2)"}
  properties:
    - {name: n, physicalType: integer, primaryKey: true, relationships: [{to: PARENT.n}]}
    - {name: loaded, physicalType: timestamp}
  passes: ["(1, '<1h>'), (1, '<9d>'), (null, '<9d>'), (3, '<9d>'), (-9, '<1h>')"]
  fails: ["(1, '<1h>'), (1, '<2h>')", "(3, '<1h>')"]
  breaks: [primaryKey, n.relationship]
- id: limited_own_parent
  customProperties: *limited
  properties:
    - {name: n, physicalType: integer}
    - {name: boss, physicalType: integer, relationships: [{to: THIS.n}]}
    - {name: loaded, physicalType: timestamp}
  passes: ["(1, 5, '<9d>'), (2, 1, '<1h>')"]
  fails: ["(2, 1, '<1h>')"]
  breaks: boss.relationship
- id: limited_shares
  customProperties: *limited
  properties:
    - {name: n, physicalType: integer, quality: [{metric: duplicateValues, unit: percent, mustBeLessThan: 50}]}
    - {name: v, physicalType: integer}
    - {name: loaded, physicalType: timestamp}
  sla: [{property: completeness, value: 60, element: THIS.v}]
  passes: ["(1, 1, '<1h>'), (1, null, '<9d>'), (-9, null, '<1h>')", "(1, null, '<9d>')"]
  fails: ["(1, 1, '<1h>'), (1, 1, '<1h>'), (2, 1, '<9d>')", "(1, null, '<1h>'), (2, 1, '<9d>'), (3, 1, '<9d>')", empty]
  breaks: [n.duplicateValues, v.completeness, v.completeness]
