{#- Works out which old rows an incremental strategy keeps. Each condition uses the alias DBT_INTERNAL_DEST, as dbt's
    own SQL does. -#}
{% macro _survives(job, arriving) %}
  {% set replaced = dbt_odcs._replaced(job, arriving) %}
  {% do return(replaced and 'not ' ~ replaced) %}
{% endmacro %}


{#- Returns the strategy that this adapter really runs. `by_time` means that it deletes a microbatch's period. -#}
{% macro _strategy(node) %}
  {% set warehouse = dbt_odcs._warehouse() %}
  {% set named = node.config.get('incremental_strategy') or 'default' %}
  {% set strategy = warehouse.strategies.get(named, named) %}
  {% do return('append' if strategy in ('merge', 'delete+insert') and not node.config.get('unique_key')
    else strategy) %}
{% endmacro %}


{#- Whether the gate can tell which old rows stay. It cannot for a custom strategy, or for a merge with its own
    conditions. -#}
{% macro _knows_old_rows(job) %}
  {% set strategy = dbt_odcs._strategy(job.node) %}
  {% for key, value in job.node.config.items() if strategy == 'merge' and value
       and modules.re.match('.*matched_|(source|target)_alias|merge_(clauses|on_using)', key) %}
    {% do return(false) %}
  {% endfor %}
  {% do return(strategy in ('append', 'merge', 'delete+insert', 'insert_overwrite', 'replace_where', 'by_time')) %}
{% endmacro %}


{% macro _unique_key(node) %}
  {% set key = node.config.get('unique_key') or [] %}
  {% do return(dbt_odcs._split_parts(key) | map('trim') | list if key is string else key) %}
{% endmacro %}


{#- Returns a condition that is true for an old row that publishing `arriving` removes, and is never null. Returns none
    if the strategy removes no row. -#}
{% macro _replaced(job, arriving) %}
  {% set strategy, key = dbt_odcs._strategy(job.node), dbt_odcs._unique_key(job.node) %}
  {% set predicates = dbt_odcs._incremental_predicates(job) %}
  {% if strategy == 'merge' %}
    {% do return('exists (select 1 from ' ~ arriving ~ ' as DBT_INTERNAL_SOURCE where ' ~ dbt_odcs._merge_condition(job)
      ~ ')') %}
  {% elif strategy == 'delete+insert' %}
    {% do return(dbt_odcs._is_among(key, arriving, predicates, nulls_match=target.type == 'databricks')) %}
  {% elif strategy == 'insert_overwrite' %}
    {% do return(adapter.dispatch('_overwritten', 'dbt_odcs')(job.node.config, arriving)) %}
  {% elif strategy in ('by_time', 'replace_where') %}
    {% set conditions = ([dbt_odcs._in_batch(job)] if strategy == 'by_time' else []) + predicates %}
    {% do return('coalesce(' ~ conditions | join(' and ') ~ ', false)' if conditions else none) %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}


{#- Returns the join condition of dbt's merge. Null keys match on Databricks, and for a string `unique_key` under dbt's
    flag enable_truthy_nulls_equals_macro. BigQuery always gets a plain `=`, as it may refuse a correlated subquery
    without one. -#}
{% macro _merge_condition(job) -%}
  {% for part in dbt_odcs._unique_key(job.node) -%}
    {%- set new, old = 'DBT_INTERNAL_SOURCE.' ~ part, 'DBT_INTERNAL_DEST.' ~ part -%}
    {%- if target.type == 'databricks' %}{{ new }} <=> {{ old }}
    {%- elif job.node.config.unique_key is string and equals is defined
      and target.type != 'bigquery' %}{{ equals(new, old) }}
    {%- else %}{{ new }} = {{ old }}
    {%- endif %}{{ ' and ' if not loop.last }}
  {%- endfor %}
  {%- for predicate in dbt_odcs._incremental_predicates(job) %} and {{ predicate }}{% endfor %}
{%- endmacro %}


{#- Selects each new row once for every old row that it matches. A merge updates them all, so a repeated key stays
    repeated. -#}
{% macro _merged_copies(job) -%}
  (
    select DBT_INTERNAL_SOURCE.*
    from {{ job.passing }} as DBT_INTERNAL_SOURCE
    left join {{ dbt_odcs._whole(job.table) }} as DBT_INTERNAL_DEST on {{ dbt_odcs._merge_condition(job) }}
  )
{%- endmacro %}


{#- True for a row whose `parts`, which may be expressions, equal those of a row in `others`. -#}
{% macro _is_among(parts, others, conditions=[], nulls_match=false) -%}
  exists (
    select 1
    from (
      select {% for part in parts %}{{ part }} as odcs_key_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
      from {{ others }} as odcs_other_rows
    ) as odcs_others
    where
    {%- for part in parts %}
      odcs_key_{{ loop.index }} {{ 'is not distinct from' if nulls_match else '=' }} ({{ part }})
      {{- ' and' if not loop.last }}
    {%- endfor %}
    {%- for condition in conditions %} and {{ condition }}{% endfor %}
  )
{%- endmacro %}


{#- Returns the model's predicates, with each adapter's name for the old table replaced by DBT_INTERNAL_DEST. -#}
{% macro _incremental_predicates(job) %}
  {% set given = job.node.config.get('predicates') or job.node.config.get('incremental_predicates') or [] %}
  {% set table = '(?i)(?<![\\w.])(?:DBT_INCREMENTAL_TARGET|(?:["`]?[\\w-]+["`]?[.]){0,2}["`]?'
    ~ modules.re.escape(job.table.identifier) ~ '["`]?)[.](?=["`\\w])' %}
  {% set predicates = [] %}
  {% for predicate in ([given] if given is string else given) %}
    {% do predicates.append('(' ~ modules.re.sub(table, 'DBT_INTERNAL_DEST.', predicate) ~ '\n)') %}
  {% endfor %}
  {% do return(predicates) %}
{% endmacro %}


{#- Returns the `unique_key` columns if no remaining old row can equal a new row on them. A key check that includes
    these columns can then skip the old rows. -#}
{% macro _replacing_key(job) %}
  {% set is_by_key = dbt_odcs._strategy(job.node) in ('merge', 'delete+insert')
    and not dbt_odcs._incremental_predicates(job) %}
  {% set names = dbt_odcs._unique_key(job.node) | map('trim', '"`') | map('lower') | list if is_by_key else [] %}
  {% do return(none if job.selected | map('lower') | select('in', names) | list else names) %}
{% endmacro %}
