{#- Returns the quoted columns that identify a row, or an empty list if there is no key. It sets
    `job.has_filtered_key`. -#}
{% macro _identity(job, specs) %}
  {% set checks, limited_keys = [], [] %}
  {% for spec in specs %}
    {% do checks.extend(spec.checks | rejectattr('severity', 'eq', 'warn') | list) if not (spec.filter or spec.where) %}
    {% do limited_keys.extend(spec.checks | selectattr('check', 'eq', 'primaryKey') | list) %}
  {% endfor %}
  {% set required = checks | selectattr('check', 'eq', 'required') | map(attribute='column') | list %}
  {% set key = checks | selectattr('check', 'eq', 'primaryKey') | first
    or checks | selectattr('check', 'eq', 'unique') | selectattr('column', 'in', required) | first %}
  {% set own_key = dbt_odcs._unique_key(job.node) | map('trim', '"`') | list %}
  {% set names = key.columns or [key.column] if key else own_key if dbt_odcs._strategy(job.node) == 'merge' else [] %}
  {#- A key that is unique only within a filter will do in a table, or if it is the strategy's `unique_key` too. #}
  {% set limited = limited_keys[0].columns or [limited_keys[0].column] if limited_keys and not names else [] %}
  {% set is_own = limited | map('lower') | sort == own_key | map('lower') | sort %}
  {% do job.update(has_filtered_key=limited and (is_own or not job.is_incremental)) %}
  {% set names = limited if job.has_filtered_key else names %}
  {% set columns = [] %}
  {% for name in names %}
    {% set found = dbt_odcs._same_name(name, job.staged) if name is string %}
    {% if not found %}{% do return([]) %}{% endif %}
    {% do columns.append(dbt_odcs._quoted(job.warehouse, found)) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}


{% macro _key_clauses(specs) %}
  {% set ids = ['primaryKey'] %}
  {% for spec in specs %}
    {% do ids.extend(dbt_odcs._clause_ids_of(spec.checks | selectattr('check', 'in',
      ('primaryKey', 'unique')) | list)) %}
  {% endfor %}
  {% do return(ids) %}
{% endmacro %}
