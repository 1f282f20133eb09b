{#- The measured values of each plan. All the aggregates over the same rows share one query. -#}
{% macro _measure(plans) %}
  {% set wanted = {} %}
  {% for plan in plans if plan.aggregates %}
    {% do wanted.setdefault(plan.over, []).extend(plan.aggregates) %}
  {% endfor %}

  {% set measured = {} %}
  {% for source, aggregates in wanted.items() %}
    {% do measured.update({source: dbt_odcs._aggregate(plans[0].scan, aggregates, source)}) %}
  {% endfor %}

  {% set all_values = [] %}
  {% for plan in plans %}
    {% set values = [] %}
    {% for aggregate in plan.aggregates or [] %}
      {% set value = measured[plan.over][aggregate] %}
      {% if not (value is number or (value is none and plan.may_be_null)) %}
        {% do exceptions.raise_compiler_error(
          'The warehouse gave no measurement for `' ~ plan.id ~ '`, so it has no verdict. The query is in logs/dbt.log.') %}
      {% endif %}
      {% do values.append(value) %}
    {% endfor %}
    {% do all_values.append(plan['measure'](plan, values) if plan.measure else values) %}
  {% endfor %}
  {% do return(all_values) %}
{% endmacro %}


{% macro _aggregate(scan, aggregates, source) %}
  {% set values = {} %}
  {% for batch in dbt_odcs._statement_batches(scan.warehouse, aggregates | unique(case_sensitive=true)) %}
    {% set row = run_query(dbt_odcs._scan_query(scan, batch, source)).rows[0] %}
    {% for aggregate in batch %}
      {% set cell = row[loop.index0] %}
      {% set number = cell if cell is number else dbt_odcs._number_in(cell) %}
      {% do values.update({aggregate: cell if number is none else number}) %}
    {% endfor %}
  {% endfor %}
  {% do return(values) %}
{% endmacro %}


{#- A select list has a most columns, and BigQuery, Snowflake and Trino take about a million characters of SQL. -#}
{% macro _statement_batches(warehouse, aggregates) %}
  {% set batches, size = [[]], namespace(characters=0) %}
  {% for aggregate in aggregates %}
    {% set size.characters = size.characters + aggregate | length %}
    {% if batches[-1] and (batches[-1] | length == warehouse.max_aggregates or size.characters > 800000) %}
      {% do batches.append([]) %}
      {% set size.characters = aggregate | length %}
    {% endif %}
    {% do batches[-1].append(aggregate) %}
  {% endfor %}
  {% do return(batches | select | list) %}
{% endmacro %}


{#- Where it is dear to read text as JSON, that is done once for each row, and not once for each check. -#}
{% macro _scan_query(scan, aggregates, source) %}
  {% set json = scan.warehouse.json %}
  {% set query = namespace(source=source) %}
  {% set query.list -%}
    {% for aggregate in aggregates %}{{ aggregate }} as m{{ loop.index }}{{ ',\n' if not loop.last }}{% endfor %}
  {%- endset %}
  {% for name in scan.columns if json and json.once_a_row %}
    {% set parsed = json.of_text.format(dbt_odcs._quoted(scan.warehouse, name)) %}
    {% set alias = 'odcs_json_' ~ loop.index %}
    {% if parsed in query.list %}
      {% set query.list = query.list | replace(parsed, alias) %}
      {% set query.source = query.source ~ json.once_a_row.format(parsed, alias) %}
    {% endif %}
  {% endfor %}
  {% do return('select ' ~ query.list ~ ' from ' ~ query.source) %}
{% endmacro %}
