{#- Changes the quarantine table when a column of the model gets another type. -#}

{#- Whether a column of the type `held` stores each value of the type `new` unchanged. -#}
{% macro _type_holds(warehouse, held, new) %}
  {% if held == new %}{% do return(true) %}{% endif %}
  {% set old, wanted = dbt_odcs._parse_type(warehouse, held), dbt_odcs._parse_type(warehouse, new) %}
  {% if old.family != wanted.family or old.family in ('json', 'array', 'map', 'struct', 'other') %}
    {% do return(false) %}
  {% elif old.family == 'integer' %}
    {% do return(old.range[0] <= wanted.range[0] and old.range[1] >= wanted.range[1]) %}
  {% elif old.family == 'float' %}
    {% do return('double' in old.name or '64' in old.name) %}
  {% elif old.range and wanted.range %}
    {% do return(old.scale >= wanted.scale and old.sizes[0] - old.scale >= wanted.sizes[0] - wanted.scale) %}
  {% endif %}
  {% do return(not old.sizes or (wanted.sizes | length > 0 and old.sizes[0] >= wanted.sizes[0])) %}
{% endmacro %}


{#- Fails if changing these columns' types could leave held values without their mask. The table is rewritten, and gets
    only the masks that the model has today. None of them fits a column's old type, or a removed column. -#}
{% macro _refuse_to_unmask(job, live, retyped) %}
  {% if target.type not in ('bigquery', 'databricks', 'snowflake') %}{% do return(none) %}{% endif %}
  {% set masks, exposed = dbt_odcs._masks(job.node, job.quarantine), [] %}
  {% for name, type in live.items() if name | lower not in dbt_odcs._quarantine_columns() %}
    {% set current = dbt_odcs._same_name(modules.re.sub('(?i)__was_[a-z]+$', '', name), job.staged) %}
    {% set moves = name in masks and current in retyped and not dbt_odcs._converted(name, type, job.staged[current]) %}
    {% do exposed.append(name) if moves or not current %}
  {% endfor %}
  {% if exposed %}
    {% do dbt_odcs._drop_stages(job) %}
    {% do exceptions.raise_compiler_error('Not published: the type of ' ~ retyped | join(', ') ~ ' has changed, and '
      ~ 'rewriting ' ~ job.quarantine ~ ' for that would leave the held values of ' ~ exposed | join(', ')
      ~ ' with no mask. In that table, drop those columns or convert them yourself. Then build again.') %}
  {% endif %}
{% endmacro %}


{#- Changes the types of these columns. If a cast could fail or round, the held values move to a column such as
    `amount__was_text` instead, because held rows often contain invalid values. -#}
{% macro _retype_quarantine(job, names) %}
  {% set warehouse, kept, shape = job.warehouse, [], [] %}
  {% do dbt_odcs._execute(warehouse.lock.format(job.quarantine)) if warehouse.lock %}
  {% for name, type in dbt_odcs._live_columns(job.quarantine).items() %}
    {% set column, current = dbt_odcs._quoted(warehouse, name), dbt_odcs._same_name(name, names) %}
    {% set value = dbt_odcs._converted(column, type, job.staged[current]) if current else column %}
    {% set empty = 'cast(null as ' ~ (job.staged[current] if current else type) ~ ')' %}
    {% do kept.append((value or empty) ~ ' as ' ~ column) %}
    {% do shape.append(empty) %}
    {% if not value %}
      {% set former = name ~ '__was_' ~ dbt_odcs._parse_type(warehouse, type).family %}
      {% do kept.append(column ~ ' as ' ~ dbt_odcs._quoted(warehouse, former)) %}
      {% do shape.append('cast(null as ' ~ type ~ ')') %}
    {% endif %}
  {% endfor %}
  {#- The empty select widens each type to the new one. #}
  {% do dbt_odcs._replace_quarantine(job, 'select ' ~ kept | join(', ') ~ ' from ' ~ job.quarantine
    ~ ' union all select ' ~ shape | join(', ') ~ ' from ' ~ job.stage ~ ' where 1 = 0') %}
{% endmacro %}


{#- Returns SQL that converts a held value to a column's new type, or none if a cast could fail or round. -#}
{% macro _converted(column, old_type, new_type) %}
  {% set warehouse, numbers = dbt_odcs._warehouse(), ('integer', 'decimal', 'float') %}
  {% set old, new = dbt_odcs._parse_type(warehouse, old_type).family,
    dbt_odcs._parse_type(warehouse, new_type).family %}
  {% if (old == new and old not in ('json', 'array', 'map', 'struct', 'other'))
      or (old, new) == ('integer', 'decimal') %}
    {% do return(column) %}
  {% endif %}
  {% set is_safe = (old == 'json' and new == 'json') or (old in numbers and new in ('float', 'text')) %}
  {% do return('cast(' ~ column ~ ' as ' ~ new_type ~ ')' if is_safe else none) %}
{% endmacro %}
