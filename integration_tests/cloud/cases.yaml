# Clause cases where the cloud warehouses differ from the rest. The format is that of ../clauses/cases.yaml.
- id: small_decimal
  properties: [{name: price, physicalType: "numeric(5,2)"}]
  passes: ["(999.99), (-999.99), (null)"]
  fails: [{select: "cast(123456.78 as numeric) as price"}]
  breaks: price.range
  engines: [bigquery]
- id: small_integer
  properties: [{name: n, physicalType: smallint}]
  passes: ["(32767), (-32768)"]
  fails: [{select: "cast(99999999999 as bigint) as n"}, {select: "cast(-32769 as bigint) as n"}]
  breaks: n.range
- id: huge_bound
  properties: [{name: n, physicalType: "decimal(20,2)", logicalTypeOptions: {maximum: 1e40, exclusiveMinimum: 1e-40}}]
  passes: ["(999999999999999999.99), (0.01)"]
  fails: ["(0)"]
  breaks: n.exclusiveMinimum
- id: odd_keys
  properties:
    - name: member
      logicalType: map
      physicalType: json
      map:
        key: {logicalType: string, logicalTypeOptions: {maxLength: 3}}
        value: {logicalType: integer, logicalTypeOptions: {minimum: 0}}
  passes: ['(''{"a\"b": 1, "\"a\"": 1, "a.b": 1, "a\\b": 1, "a\nb": 1, "": 1}'')']
  fails:
    - '(''{"a\"b": -1}'')'
    - '(''{"\"a\"": -1}'')'
    - '(''{"a\\b": -1}'')'
    - '(''{"\\\"": -1}'')'
    - '(''{"a\\": -1}'')'
    - '(''{"a\nb": -1}'')'
    - '(''{"": -1}'')'
  breaks: "member[value].minimum"
- id: named_like_an_alias
  properties: [{name: scanned, physicalType: varchar, required: true}]
  passes: ["('a')"]
  fails: ["(null)"]
  breaks: scanned.required
- id: named_like_its_table
  properties:
    - name: THIS
      physicalType: bigint
      required: true
      quality: [{type: sql, query: "select max({property}) + min(THIS) from {object}", mustBe: 2}]
  customProperties: [{property: dbt, value: {filter: THIS > 0}}]
  passes: ["(1)"]
  fails: ["(2)"]
  breaks: named_like_its_table_fail0.sql
- id: unique_list
  properties: [{name: path, physicalType: "bigint[]", unique: true}]
  passes: ["([1, 2]), ([2, 1])"]
  fails: ["([1, 2]), ([1, 2])"]
  breaks: path.unique
