{% macro _plan_sql(scan, check, values) %}
  {% if not check.query %}{% do exceptions.raise_compiler_error('The check `sql` needs a `query`') %}{% endif %}
  {% if check.previous and not scan.given.job %}{% do return(dbt_odcs._compared_earlier(scan, check)) %}{% endif %}
  {% set previous = dbt_odcs._previous_rows(scan.given) if check.previous else {} %}
  {% if previous.problem %}{% do return(dict(dbt_odcs._unchecked(previous.problem), compares=true)) %}{% endif %}
  {#- Rows that are not a plain table get the table's name as an alias, because the query may use it to qualify a
      column. #}
  {% set relation = scan.given.relation %}
  {% set table = dbt_odcs._unfiltered(relation) %}
  {% set name = dbt_odcs._name_for_rows(table.split('.')[-1], scan.columns) %}
  {% set reading = dbt_odcs._reading(table) %}
  {% set alias = name if scan.given.new or scan.spec.where or table != relation or reading.get('filter')
    or reading.alias else none %}
  {% set names = {'object': alias or table} %}
  {% do names.update(previous='odcs_previous') if previous %}
  {% if values %}{% do names.update(property=values[0].sql) %}{% endif %}
  {% for key, other in (check.tables or {}).items() %}
    {% do names.update({key: dbt_odcs._unfiltered(other)}) %}
  {% endfor %}
  {% set placeholder = '[{](' ~ names | map('replace', '.', '[.]') | join('|') ~ ')[}]' %}
  {% set text = dbt_odcs._with_safe_alias(check.query, scan.columns).rstrip('; \t\n') %}
  {% set written = dbt_odcs._with_own_table_as(name, table, text) if scan.given.new else text %}

  {% set query -%}
    {% if alias -%}
    with {{ 'odcs_previous as ' ~ previous.all ~ ',' if previous }}
    {{ alias }} as (select {{ dbt_odcs._column_list(scan.columns) }} from {{ scan.table }})
    {% endif -%}
    select * from (
    {% for piece in modules.re.split(placeholder, written) -%}
      {{ names[piece] if loop.index is even else piece }}
    {%- endfor %}
    ) as rule_result limit 2
  {%- endset %}
  {% do return({
    'query': query, 'measure': dbt_odcs._measure_sql, 'judge': dbt_odcs._judge_sql, 'compares': check.previous,
  }) %}
{% endmacro %}


{#- Replaces the model's full name in a query with `name`. The query would otherwise read the published table, and the
    staged rows would pass unchecked. -#}
{% macro _with_own_table_as(name, table, query) %}
  {% set parts = [] %}
  {% for part in modules.re.findall('"[^"]*"|`[^`]*`|[^.]+', table) %}
    {% do parts.append('["`]?' ~ modules.re.escape(part.strip('"`')) ~ '["`]?') %}
  {% endfor %}
  {% set own = '(?:' ~ parts[0] ~ '[.])?' ~ parts[1:] | join('[.]') if parts[2:] else parts | join('[.]') %}
  {% do return(modules.re.sub('(?i)(?<![\\w."`\'])' ~ own ~ '(?![\\w"`])', name | string, query)) %}
{% endmacro %}


{#- Renames the alias that the generator gives `{object}`, where it would hide a column of the same name. -#}
{% macro _with_safe_alias(query, columns) %}
  {% set alias = modules.re.findall('[{]object[}] as (\\w+)', query) | first %}
  {% if not alias or dbt_odcs._name_for_rows(alias, columns) == alias %}{% do return(query) %}{% endif %}
  {% set names = [] %}
  {% for name in columns %}{% do names.append(modules.re.escape(name)) %}{% endfor %}
  {% set qualifier = '(?i)(?<![\\w.])' ~ alias ~ '(?=[.]`?(?:[{]property|' ~ names | join('|') ~ ')\\b)' %}
  {% do return(modules.re.sub(qualifier, 'odcs_rows',
    query | replace('{object} as ' ~ alias, '{object} as odcs_rows'))) %}
{% endmacro %}


{#- Runs the query and returns its rows. Some drivers return a 32-bit 0.1 as 0.10000000149, which would breach a limit
    of 0.1, so that is corrected. -#}
{% macro _measure_sql(plan, values) %}
  {% set warehouse, rows = plan.scan.warehouse, run_query(plan.query).rows | list %}
  {% set value = rows[0][0] if rows | length == 1 and rows[0] | length == 1 else none %}
  {% set exact = dbt_odcs._exact(value) if dbt_odcs._number_in(value) is not none else none %}
  {% if exact and exact[1] and warehouse.widens_floats
     and dbt_odcs.default___describe(plan.query).values() | first | lower == 'float' %}
    {% set shortest = 'select ' ~ warehouse.text.format('result') ~ ' from (' ~ plan.query ~ ') as again(result)' %}
    {% do return([[run_query(shortest).rows[0][0] | float]]) %}
  {% endif %}
  {% do return(rows) %}
{% endmacro %}


{#- Compares a query's result with the rule's limits. A result that is not one number is described and never shown, as
    it may be a row's value. -#}
{% macro _judge_sql(plan, rows) %}
  {% set value = rows[0][0] if rows else none %}
  {% set exact = dbt_odcs._exact(value) if dbt_odcs._number_in(value) is not none else none %}
  {% set problem = 'no row' if not rows
    else 'more than one row' if rows | length > 1
    else 'more than one column' if rows[0] | length > 1
    else 'null' if value is none
    else 'something else' if not exact %}
  {% if problem %}
    {% do return({'status': 'fail',
      'message': 'the query returned ' ~ problem ~ ', the contract promises one number or boolean'}) %}
  {% endif %}
  {% set has_operator = ' must' in ' ' ~ plan.check | join(' ') %}
  {% set check = {'mustBe': true} if value is boolean and not has_operator else plan.check %}
  {% set verdict = dbt_odcs._judge_number(check, exact[0], 10 ** exact[1]) %}
  {% set shown = value | lower if value is boolean else verdict.shown %}
  {% set description = ' (' ~ plan.check.description ~ ')' if plan.check.description %}
  {% do return(dict(verdict, unit='value', message='the query returned ' ~ shown ~ description ~ verdict.message)) %}
{% endmacro %}
