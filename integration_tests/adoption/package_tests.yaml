# Each case is a test as teams write it, what `adopt` makes of it, and rows that it passes and fails.
# `on` is its column; without one it stands on the model. A row sets some columns, and the others are null.
- {on: n, test: {dbt_utils.accepted_range: {min_value: 0, max_value: 10}}, becomes: minimum,
   passes: [{n: 0}, {n: 10}, {}], fails: [[{n: -5}], [{n: 11}]]}
- {on: price, test: {dbt_utils.accepted_range: {min_value: 0.5, inclusive: false}}, becomes: exclusiveMinimum,
   passes: [{price: 0.51}, {}], fails: [[{price: 0.5}]]}
- {on: ratio, test: {dbt_utils.accepted_range: {min_value: 0}}, becomes: sql,
   passes: [{ratio: NaN}, {}], fails: [[{ratio: -1}]]}
- {on: ratio, test: {dbt_utils.accepted_range: {min_value: 0, max_value: 1}}, becomes: maximum,
   passes: [{ratio: 1}, {}], fails: [[{ratio: NaN}]]}
- {on: day, test: {dbt_utils.accepted_range: {max_value: current_date}}, becomes: sql,
   passes: [{day: "2020-01-01"}, {}], fails: [[{day: "2999-01-01"}]]}
- {on: n, test: {dbt_utils.accepted_range: {min_value: 0, config: {where: "code = 'a'"}}}, becomes: sql,
   passes: [{n: -1, code: b}, {n: -1}], fails: [[{n: -1, code: a}]]}
- {on: n, test: {dbt_expectations.expect_column_values_to_be_between: {min_value: 0, max_value: 2, strictly: true}},
   becomes: exclusiveMaximum, passes: [{n: 1}, {}], fails: [[{n: 2}]]}
- {on: n, test: {dbt_expectations.expect_column_values_to_be_between: {min_value: 0, row_condition: "code = 'a'"}},
   becomes: sql, passes: [{n: -1}], fails: [[{n: -1, code: a}]]}
- {test: {dbt_utils.expression_is_true: {expression: "n < price or n = 7"}}, becomes: sql,
   passes: [{n: 1, price: 2}, {n: 1}, {n: 7, price: 1}], fails: [[{n: 2, price: 1}]]}
- {on: n, test: {dbt_utils.expression_is_true: {expression: ">= 0"}}, becomes: sql, passes: [{}], fails: [[{n: -1}]]}
- {test: {dbt_expectations.expect_column_pair_values_A_to_be_greater_than_B: {column_A: n, column_B: price, or_equal: true}},
   becomes: sql, passes: [{n: 1, price: 1}, {n: 1}], fails: [[{n: 1, price: 2}]]}
- {test: {dbt_expectations.expect_column_pair_values_to_be_equal: {column_A: n, column_B: price}},
   becomes: sql, passes: [{n: 1, price: 1}, {n: 1}], fails: [[{n: 1, price: 2}]]}
- {test: {dbt_utils.unique_combination_of_columns: {combination_of_columns: [n, code]}}, becomes: sql,
   passes: [{n: 1, code: a}, {n: 1}], fails: [[{n: 1}, {n: 1}], [{}, {}]]}
- {test: {dbt_utils.unique_combination_of_columns: {combination_of_columns: [n, code]}}, required: [n, code],
   becomes: duplicateValues, passes: [{n: 1, code: a}, {n: 1, code: b}], fails: [[{n: 1, code: a}, {n: 1, code: a}]]}
- {test: {dbt_expectations.expect_compound_columns_to_be_unique: {column_list: [n, code]}}, becomes: sql,
   passes: [{}, {}], fails: [[{n: 1}, {n: 1}]]}
- {test: {dbt_expectations.expect_compound_columns_to_be_unique: {column_list: [n, code], ignore_row_if: any_value_is_missing}},
   becomes: duplicateValues, passes: [{n: 1}, {n: 1}], fails: [[{n: 1, code: a}, {n: 1, code: a}]]}
- {on: n, test: {dbt_expectations.expect_column_values_to_be_unique: {}}, becomes: unique,
   passes: [{}, {}, {n: 1}], fails: [[{n: 1}, {n: 1}]]}
- {on: n, test: {dbt_expectations.expect_column_values_to_not_be_null: {}}, becomes: required, passes: [{n: 1}], fails: [[{}]]}
- {on: code, test: {dbt_expectations.expect_column_value_lengths_to_be_between: {min_value: 1, max_value: 3, strictly: true}},
   becomes: maxLength, passes: [{code: äö}, {}], fails: [[{code: a}], [{code: "ab "}]]}
- {on: code, test: {dbt_expectations.expect_column_value_lengths_to_equal: {value: 2}}, becomes: minLength,
   passes: [{code: ab}, {}], fails: [[{code: a}]]}
- {on: code, test: {dbt_expectations.expect_column_values_to_match_regex: {regex: '^[a-z]{2}\.[0-9]+$'}}, becomes: pattern,
   passes: [{code: ab.1}], fails: [[{code: abc1}], [{code: "ab.1\n"}]], null_fails_on: postgres}
- {on: code, test: {dbt_expectations.expect_column_values_to_match_regex: {regex: 'a.\d{2}'}}, becomes: sql,
   passes: [{code: xab12}], fails: [[{code: ab1}]], null_fails_on: postgres}
- {on: code, test: {dbt_expectations.expect_column_values_to_be_in_set: {value_set: [a, b]}}, becomes: enum,
   passes: [{code: a}], fails: [[{code: A}], [{}]]}
- {on: code, test: {dbt_utils.not_accepted_values: {values: [x]}}, becomes: sql, passes: [{code: a}, {}], fails: [[{code: x}]]}
- {on: code, test: {dbt_utils.not_empty_string: {}}, becomes: sql, passes: [{code: a}, {}], fails: [[{code: " "}]]}
- {on: code, test: {dbt_utils.not_empty_string: {trim_whitespace: false}}, becomes: minLength,
   passes: [{code: " "}, {}], fails: [[{code: ""}]]}
- {on: n, test: {dbt_utils.not_null_proportion: {at_least: 0.8}}, becomes: nullValues,
   passes: [{n: 1}, {n: 1}, {n: 1}, {n: 1}, {}], fails: [[{n: 1}, {n: 1}, {n: 1}, {}]]}
- {test: {dbt_expectations.expect_table_row_count_to_be_between: {min_value: 1, max_value: 2}}, becomes: rowCount,
   passes: [{}, {}], fails: [[], [{}, {}, {}]]}
- {test: {dbt_expectations.expect_table_row_count_to_equal: {value: 1}}, becomes: rowCount, passes: [{}], fails: [[]]}
- {test: {dbt_utils.recency: {field: seen, datepart: hour, interval: 12}}, becomes: freshness,
   passes: [{seen: TODAY}, {}], fails: [[{seen: "2020-01-01"}], [{}]]}
- {test: {dbt_utils.recency: {field: day, datepart: day, interval: 1, ignore_time_component: true}}, becomes: freshness,
   passes: [{day: YESTERDAY}], fails: [[{day: EARLIER}]]}
- {on: n, test: {dbt_expectations.expect_column_to_exist: {}}, becomes: column, passes: [{}], fails: []}
- {on: n, test: {dbt_expectations.expect_column_values_to_be_of_type: {column_type: integer}}, becomes: column,
   passes: [{}], fails: []}
