{#- Which rows are the same row, and which old ones must outlive a build that holds or replays rows. -#}
{% macro _identity(job, specs) %}
  {% set checks = specs | rejectattr('filter') | rejectattr('where') | map(attribute='checks') | sum(start=[])
    | rejectattr('severity', 'eq', 'warn') | list %}
  {% set required = checks | selectattr('check', 'eq', 'required') | map(attribute='column') | list %}
  {% set key = checks | selectattr('check', 'eq', 'primaryKey') | first
    or checks | selectattr('check', 'eq', 'unique') | selectattr('column', 'in', required) | first %}
  {#- A key that holds only within a filter tells rows apart if the strategy goes by it too. #}
  {% set own_key = dbt_odcs._unique_key(job.node) | map('trim', '"`') | list %}
  {% set limited = specs | map(attribute='checks') | sum(start=[]) | selectattr('check', 'eq', 'primaryKey') | first %}
  {% set goes_by_row = dbt_odcs._strategy(job.node) == 'merge'
    or (limited and (limited.columns or [limited.column]) | map('lower') | sort == own_key | map('lower') | sort) %}
  {% set names = key.columns or [key.column] if key else own_key if goes_by_row else [] %}
  {% set columns = [] %}
  {% for name in names %}
    {% set found = dbt_odcs._same_name(name, job.staged) if name is string %}
    {% if not found %}{% do return([]) %}{% endif %}
    {% do columns.append(dbt_odcs._quoted(job.warehouse, found)) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}


{#- A row's values as text, so that each warehouse can hash them. -#}
{% macro _row_texts(job) %}
  {% set warehouse, texts = job.warehouse, [] %}
  {% for name, type in job.staged.items() %}
    {% set template = warehouse.row_text.get(dbt_odcs._parse_type(warehouse, type).family)
      or warehouse.text_of.get(dbt_odcs._parse_type(warehouse, type).family, warehouse.text) %}
    {% do texts.append("coalesce('=' || " ~ template.format(dbt_odcs._quoted(warehouse, name)) ~ ", '')") %}
  {% endfor %}
  {% do return(texts) %}
{% endmacro %}


{#- Conditions for a row that is not among `others`: by its key, or by all its values where it has no whole key. -#}
{% macro _is_unlike(job, others) %}
  {% set texts = dbt_odcs._row_texts(job) %}
  {% if not job.identity %}{% do return(['not ' ~ dbt_odcs._is_among(texts, others)]) %}{% endif %}
  {% set keyless = '(select * from ' ~ others ~ ' as odcs_keyless where ' ~ job.identity | join(' is null or ') ~ ' is null)' %}
  {% do return(['not ' ~ dbt_odcs._is_among(job.identity, others), 'not ' ~ dbt_odcs._is_among(texts, keyless)]) %}
{% endmacro %}


{#- A strategy that replaces a whole day or partition would delete the good copy of a held row, and the neighbours of
    a replayed one. These conditions find them, so that they are published again. -#}
{% macro _carried(job) %}
  {% if not job.identity or not dbt_odcs._replaces_groups(job) %}{% do return([]) %}{% endif %}
  {% set fresh = dbt_odcs._marked(job, "odcs_clauses = '' and odcs_replayed = 0") %}
  {% set held = dbt_odcs._marked(job, "odcs_clauses <> '' and odcs_replayed = 0") %}
  {% set has_no_successor = ' and not ' ~ dbt_odcs._is_among(job.identity, job.passing) %}
  {% set copies = dbt_odcs._replaced(job, fresh) ~ ' and ' ~ dbt_odcs._is_among(job.identity, held) ~ has_no_successor %}
  {% set neighbours = dbt_odcs._replaced(job, job.passing) ~ ' and ' ~ dbt_odcs._survives(job, fresh) ~ has_no_successor %}
  {% do return([copies] + ([neighbours] if job.replays else [])) %}
{% endmacro %}


{% macro _replaces_groups(job) %}
  {% set strategy = dbt_odcs._strategy(job.node) %}
  {% set key = dbt_odcs._unique_key(job.node) | map('trim', '"`') | map('lower') | sort %}
  {% set is_by_row = strategy == 'delete+insert' and key == job.identity | map('trim', '"`') | map('lower') | sort %}
  {% do return(strategy not in ('append', 'merge') and not is_by_row and dbt_odcs._replaced(job, job.stage)) %}
{% endmacro %}


{#- With no key, a held row's old copy cannot be told from its neighbours. -#}
{% macro _loss_of_old_rows(job, rows) %}
  {% if job.identity or not job.merges or not dbt_odcs._replaces_groups(job) %}{% do return(none) %}{% endif %}
  {% set at_risk = dbt_odcs._count(dbt_odcs._whole(job.table), [dbt_odcs._replaced(job, job.passing), dbt_odcs._replaced(job, rows)]) %}
  {% do return(at_risk and 'The strategy would delete ' ~ at_risk ~ ' published row(s) that held rows may stand for. '
    ~ 'Give the contract a primary key, so that they can be kept.') %}
{% endmacro %}
