{#- Describes the rows to audit, for an existing table. publish/stage.sql does the same for a stage, and adds:
      new         the rows that are being published
      old         those that stay, in one or more parts
      selected    for a column that publishing rounds, the column that holds its value before that
      job         the gate's job, through which `_previous_rows` finds the published table
      is_batch    whether old rows count only for keys and for clauses about the whole table -#}
{% macro _table_rows(relation) %}
  {% do return({
    'columns': dbt_odcs._live_columns(relation),
    'relation': relation | string,
    'old': [relation | string],
    'selected': {},
  }) %}
{% endmacro %}


{#- The rows as one spec sees them. Checks whose source is the same text share a query.
      table     all of them
      rows      those that `filter`, `window` and `scope` leave
      shares    those over which a percentage is calculated
      of_new    the conditions that a new row must meet to be checked -#}
{% macro _scan(subject, rows, spec, now) %}
  {% set table = dbt_odcs._union((([rows.new] if rows.new else []) + rows.old, [spec.where])) %}
  {% set scan = {
    'warehouse': dbt_odcs._warehouse(), 'subject': subject, 'given': rows, 'spec': spec, 'now': now,
    'columns': rows.columns, 'is_sample': dbt_odcs._is_sample(),
    'table': table, 'rows': table, 'shares': table, 'of_new': [], 'recent': none, 'scope': none,
  } %}
  {% do dbt_odcs._limit_scan(scan, rows, spec) if spec.where or spec.filter or spec.window or rows.is_batch %}
  {% do return(scan) %}
{% endmacro %}


{% macro _limit_scan(scan, rows, spec) %}
  {% set recent = dbt_odcs._in_window(scan, spec.window) if spec.window else none %}
  {% set filtered = [spec.where, spec.filter] %}
  {% set windowed = filtered + [recent] %}
  {% set of_new = filtered if rows.is_incremental else windowed %}
  {% set new = [rows.new] if rows.new else [] %}
  {% set limited = dbt_odcs._union((new, of_new), ([] if rows.is_batch else rows.old, windowed)) %}
  {% set limits = [
    'of the last ' ~ spec.window['last'] ~ ' by ' ~ dbt_odcs._column_label(spec.window.column) if recent,
    'where ' ~ filtered | select | join(' and ') if spec.where or spec.filter,
  ] | select | list %}
  {% do scan.update(
    recent=recent, of_new=of_new, rows=limited,
    shares=limited if rows.old else dbt_odcs._union((new, windowed)),
    scope='only the new rows' ~ (' ' ~ limits[-1] if spec.where or spec.filter else '') if rows.is_batch
      else 'only rows ' ~ limits | join(', ') ~ (', and the new rows' if recent and rows.is_incremental else ''),
  ) %}
{% endmacro %}


{#- Each argument is a list of tables and the conditions on them. -#}
{% macro _union() %}
  {% set selects = [] %}
  {% for tables, conditions in varargs %}
    {% for table in tables %}{% do selects.append(dbt_odcs._select_where(table, conditions)) %}{% endfor %}
  {% endfor %}
  {% do return('(' ~ selects | join('\nunion all\n') ~ ') as odcs_scanned') %}
{% endmacro %}
