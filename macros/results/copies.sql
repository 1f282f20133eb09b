{#- The report never connects, so the hooks copy history into dbt's target folder. A hook can write one file and read
    none, so there are two: a small copy after each run, and a whole one that small runs leave alone.
    `write` puts them under target/run, which `dbt docs generate` and `dbt compile` do not touch. -#}
{% macro _copy_limits() %}
  {{ return({'days': 90, 'points': 60, 'newest_rows': 2000}) }}
{% endmacro %}


{#- The history of this run's nodes, and the newest rows of all others: those that the whole copy may lack. -#}
{% macro _copy_recent(run) %}
  {% set limits = dbt_odcs._copy_limits() %}
  {% set of_run = dbt_odcs._of_nodes(run.rows | map(attribute='node_id') | unique) %}
  {% set since = dbt_odcs._time_of_row(run, '1 = 1', limits.newest_rows) %}
  {% set run_since = dbt_odcs._time_of_row(run, of_run, limits.newest_rows + limits.points * run.rows | length) %}
  {% set wanted = '(' ~ dbt_odcs._after(since) ~ ') or (' ~ of_run ~ ' and ' ~ dbt_odcs._after(run_since) ~ ')' %}
  {% do dbt_odcs._write_copy(run, wanted, since) %}
{% endmacro %}


{#- The second on-run-end hook. It acts if the run selected odcs_results, or would itself fill half of a small copy. -#}
{% macro _copy_history(results) %}
  {% set run = dbt_odcs._memory().get('recorded') if execute else none %}
  {% if run and ('model.dbt_odcs.odcs_results' in results | map(attribute='node.unique_id')
                 or 2 * run.rows | length > dbt_odcs._copy_limits().newest_rows) %}
    {% do dbt_odcs._attempt(dbt_odcs._copy_whole, run, 'the history was not copied for the report') %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{% macro _copy_whole(run) %}
  {% set ids = [] %}
  {% for id, node in dict(graph.nodes, **graph.sources).items() if node.resource_type in ('model', 'seed', 'snapshot', 'source') %}
    {% if dbt_odcs._facts(node) %}{% do ids.append(id) %}{% endif %}
  {% endfor %}
  {% do dbt_odcs._write_copy(run, dbt_odcs._of_nodes(ids), none) %}
{% endmacro %}


{#- Each clause's latest result, with its recent ones packed into `points`. No result after `since` is missing. -#}
{% macro _write_copy(run, wanted, since) %}
  {% set latest = ['contract_version', 'unit', 'promised', 'message', 'tolerated'] %}
  {% set text, point = dbt_odcs._history_templates().text, [] %}
  {% for name in ['checked_at', 'stage', 'status', 'measured', 'limit_value', 'held_rows'] %}
    {% do point.extend(["coalesce(cast(" ~ name ~ " as " ~ text ~ "), '')", "'|'"]) %}
  {% endfor %}
  {% set sql %}
    select node_id, clause,
      {%- for name in latest %}
      max(case when recency = 1 then {{ name }} end) as {{ name }},
      {%- endfor %}
      {{ dbt.listagg(dbt.concat(point[:-1]), "','") }} as points
    from (
      select recorded.*,
        row_number() over (partition by node_id, clause order by checked_at desc) as recency
      {{ dbt_odcs._from_recent(run, wanted) }}
    ) as ranked
    where recency <= {{ dbt_odcs._copy_limits().points }}
    group by node_id, clause
  {% endset %}
  {% set clauses = [] %}
  {% for row in dbt_odcs._committed(sql, true) %}
    {% do clauses.append(dict(zip(['node_id', 'clause'] + latest + ['points'], row))) %}
  {% endfor %}
  {% do write(tojson({
    'format': 1, 'invocation_id': invocation_id, 'target': target.name, 'schema': target.schema,
    'since': since, 'until': dbt_odcs._utc_text(run.now), 'clauses': clauses,
  })) %}
{% endmacro %}


{#- When the nth newest of the wanted rows was checked, as text, or none if there are fewer. -#}
{% macro _time_of_row(run, wanted, n) %}
  {% set sql %}
    select count(*) as found, cast(min(checked_at) as {{ dbt_odcs._history_templates().text }}) as oldest
    from (
      select checked_at
      {{ dbt_odcs._from_recent(run, wanted) }}
      order by checked_at desc
      limit {{ n }}
    ) as newest
  {% endset %}
  {% set found, oldest = dbt_odcs._committed(sql, true)[0] %}
  {{ return(oldest if found == n else none) }}
{% endmacro %}


{% macro _from_recent(run, wanted) %}
  {%- set start = run.now - modules.datetime.timedelta(days=dbt_odcs._copy_limits().days) -%}
  from {{ run.table }} as recorded
  where {{ dbt_odcs._of_this_target() }}
    and checked_at >= {{ dbt_odcs._utc_literal(start) }}
    and ({{ wanted }})
{%- endmacro %}


{% macro _after(time) %}
  {{ return("checked_at > cast('" ~ time ~ "' as " ~ dbt_odcs._history_templates().timestamp ~ ')' if time else '1 = 1') }}
{% endmacro %}


{% macro _of_nodes(ids) %}
  {%- set warehouse = dbt_odcs._warehouse() -%}
  node_id in ({% for id in ids %}{{ dbt_odcs._literal(warehouse, id) }}, {% endfor %}'')
{%- endmacro %}
