{#- Returns the condition that dbt puts on a test's rows. A project may override get_where_subquery, which reads
    `config`. `is_unlike_test` means that the override returned more than a condition. The gate then checks all rows,
    and the test runs its own scan. -#}
{% macro _where_of(test) %}
  {% if dbt_odcs._is_v2() %}{% do return({'where': test.config.where}) %}{% endif %}
  {% set table = api.Relation.create(identifier='odcs_rows') %}
  {% set own_config = config %}
  {% do context.update(config=test.config) %}
  {% set limited = get_where_subquery(table) | string | trim %}
  {% do context.update(config=own_config) %}
  {% set shape = '(?is)\\(\\s*select\\s+\\*\\s+from\\s+' ~ table ~ '\\s+where\\s(.*)\\)\\s*(as\\s+)?\\w*' %}
  {% set match = modules.re.fullmatch(shape, limited) %}
  {% set is_condition = match and 'odcs_rows' not in match.group(1) %}
  {% do return({'where': match.group(1) | trim} if is_condition else {'is_unlike_test': limited != table | string}) %}
{% endmacro %}
