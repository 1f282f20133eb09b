{#- The measured values of each plan. All the aggregates over the same rows share one query. -#}
{% macro _measure(plans) %}
  {% set wanted, measured, all_values = {}, {}, [] %}
  {% for plan in plans if plan.aggregates %}
    {% do wanted.setdefault(plan.over, []).append(plan) %}
  {% endfor %}
  {% for source, sharing in wanted.items() %}
    {% do measured.update({source: dbt_odcs._aggregate_with_rules(sharing, source)
      if sharing | selectattr('is_rule') | list else dbt_odcs._aggregate_plans(sharing, source)}) %}
  {% endfor %}

  {% for plan in plans %}
    {% set values = [] %}
    {% for aggregate in plan.aggregates or [] %}
      {% set value = measured[plan.over][aggregate] %}
      {% if not (value is number or (value is none and plan.may_be_null)) %}
        {% do exceptions.raise_compiler_error('The warehouse gave no measurement for `' ~ plan.id
          ~ '`, so it has no result. The query is in logs/dbt.log.') %}
      {% endif %}
      {% do values.append(value) %}
    {% endfor %}
    {% do all_values.append(plan['measure'](plan, values) if plan.measure and not plan.verdict else values) %}
  {% endfor %}
  {% do return(all_values) %}
{% endmacro %}


{% macro _aggregate_plans(plans, source) %}
  {% set aggregates = [] %}
  {% for plan in plans %}{% do aggregates.extend(plan.aggregates) %}{% endfor %}
  {% do return(dbt_odcs._aggregate(plans[0].scan, aggregates, source)) %}
{% endmacro %}


{#- Runs the aggregates, and maps the SQL of each to its value. BigQuery, Snowflake and Trino accept about a million
    characters of SQL. -#}
{% macro _aggregate(scan, aggregates, source) %}
  {% set distinct, json, values = aggregates | unique(case_sensitive=true) | list, scan.warehouse.json, {} %}
  {% set most, longest = scan.warehouse.max_aggregates, 800000 %}
  {% set is_short = distinct | join | length <= longest %}
  {% for batch in (distinct | batch(most) if is_short else dbt_odcs._batches_by_length(distinct, most, longest)) %}
    {% set list -%}
      {% for aggregate in batch %}{{ aggregate }} as m{{ loop.index }}{{ ',\n' if not loop.last }}{% endfor %}
    {%- endset %}
    {% set parses_json = json and json.once_a_row and json.of_text.partition('{')[0] in list %}
    {% set sql = dbt_odcs._parsing_json_once(scan, list, source) if parses_json else list ~ ' from ' ~ source %}
    {% for aggregate, cell in zip(batch, run_query('select ' ~ sql).rows[0]) %}
      {% set number = cell if cell is number or cell is none else dbt_odcs._number_in(cell) %}
      {% do values.update({aggregate: cell if number is none else number}) %}
    {% endfor %}
  {% endfor %}
  {% do return(values) %}
{% endmacro %}


{% macro _batches_by_length(aggregates, most, longest) %}
  {% set batches, size = [[]], namespace(characters=0) %}
  {% for aggregate in aggregates %}
    {% set size.characters = size.characters + aggregate | length %}
    {% if batches[-1] and (batches[-1] | length == most or size.characters > longest) %}
      {% do batches.append([]) %}
      {% set size.characters = aggregate | length %}
    {% endif %}
    {% do batches[-1].append(aggregate) %}
  {% endfor %}
  {% do return(batches) %}
{% endmacro %}


{#- A select list and its `from` that read each text column as JSON once for each row, not once for each check. -#}
{% macro _parsing_json_once(scan, list, source) %}
  {% set json, query = scan.warehouse.json, namespace(list=list, source=source) %}
  {% for name in scan.columns %}
    {% set parsed = json.of_text.format(dbt_odcs._quoted(scan.warehouse, name)) %}
    {% set alias = 'odcs_json_' ~ loop.index %}
    {% if parsed in query.list %}
      {% set query.list = query.list | replace(parsed, alias) %}
      {% set query.source = query.source ~ json.once_a_row.format(parsed, alias) %}
    {% endif %}
  {% endfor %}
  {% do return(query.list ~ ' from ' ~ query.source) %}
{% endmacro %}
