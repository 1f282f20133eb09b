{#- The query for the rows that breach a plan's clause, and its headings. None if it measures the table as a whole.
    A value that was compared has the published one beside it. Sensitive columns are masked. -#}
{% macro _offenders(plan, as_text=false) %}
  {% set scan = plan.scan %}
  {% set warehouse, cells, headings = scan.warehouse, [], [] %}
  {% set masked = dbt_odcs._sensitive_columns(scan.subject.node, scan.columns) %}
  {% for name in scan.columns %}
    {% set selected = scan.given.selected.get(name) %}
    {% set value = dbt_odcs._value(scan, selected.name, {selected.name: selected.type}) if selected
      else dbt_odcs._value(scan, name) %}
    {% set sql = 'coalesce(' ~ value.sql ~ ', ' ~ dbt_odcs._quoted(warehouse, name) ~ ')' if selected else value.sql %}
    {% set shown = warehouse.text_of.get(value.type.family, warehouse.text).format(sql) if as_text else sql %}
    {% do cells.append(("'***'" if name in masked else shown) ~ ' as ' ~ dbt_odcs._quoted(warehouse, name)) %}
    {% do headings.append(name) %}
    {% for old in (plan.old_values or {}).get(name, []) %}
      {% set old_text = warehouse.text_of.get(old.type.family, warehouse.text).format(old.sql) %}
      {% do cells.append(("'***'" if name in masked else old_text) ~ ' as odcs_published_' ~ cells | length) %}
      {% do headings.append(old.label ~ ' (published)') %}
    {% endfor %}
  {% endfor %}

  {% if plan.offends %}
    {% set sql -%}
      select {{ cells | join(', ') }}
      from {{ plan.shown_rows or (scan.table if plan.grain == 'table' else scan.rows) }} {{ plan.joined }}
      where {{ plan.offends }}
    {%- endset %}
    {% do return({'sql': sql, 'headings': headings}) %}
  {% elif plan.missing_keys and not dbt_odcs._has_sensitive_key(plan) %}
    {% do return({'sql': plan.missing_keys, 'headings': plan.label.split(',')}) %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}


{#- Returns a plan for `_offenders` that selects the rows of a quarantine table: those that a clause holds, or all of
    them. -#}
{% macro _held_plan(subject, quarantine, clause) %}
  {% set rows, columns = dbt_odcs._table_rows(quarantine), {} %}
  {% for name, type in rows.columns.items() if name | lower not in ('odcs_row_hash', 'odcs_published_hash') %}
    {% do columns.update({name: type}) %}
  {% endfor %}
  {% set scan = dbt_odcs._scan(subject, dict(rows, columns=columns), {}, none) %}
  {% set names_it = dbt.position(dbt_odcs._literal(scan.warehouse, ', ' ~ clause ~ ', '),
    "(', ' || odcs_clauses || ', ')") ~ ' > 0' %}
  {% do return({'scan': scan, 'offends': names_it if clause else '1 = 1'}) %}
{% endmacro %}


{#- Under `tests: by_clause`, a test returns the bad rows, so that dbt counts and stores them. A clause can fail without
    any bad row, for example for having too few rows. The test then returns one row for the breach, as other tests
    do. -#}
{% macro _rows_of_clause(subject, relation, spec, result) %}
  {% set is_breach = result.status in ('fail', 'warn') %}
  {% set has_rows = result.offenders or result.held if is_breach else should_store_failures() %}
  {% if not (result.shows_rows and has_rows) %}{% do return(none) %}{% endif %}
  {% set plan = dbt_odcs._held_plan(subject, dbt_odcs._cache().held[subject.node.unique_id][result.clause].table,
    result.clause)
    if result.held else dbt_odcs._plans(subject, dbt_odcs._table_rows(relation), [spec])[0] %}
  {% set offenders = dbt_odcs._offenders(plan) %}
  {% if not offenders %}{% do return(none) %}{% endif %}
  {% set warning = plan.scan.warehouse.text.format('null' if result.status == 'fail' else "'yes'") %}
  {% set sql -%}
    select offenders.*, {{ warning }} as odcs_warning
    from ({{ offenders.sql }}) as offenders{{ ' where 1 = 0' if not is_breach }}
  {%- endset %}
  {#- The verdict must not depend on this second query, because the gate may have seen a value before it was rounded. #}
  {% set is_found = not is_breach or run_query('select 1 as one from (' ~ sql ~ ') as found limit 1').rows | length %}
  {% do return(sql if is_found else none) %}
{% endmacro %}
