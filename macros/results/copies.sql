{#- The report never connects, so the hooks copy history into dbt's target folder. A hook can write one file and read
    none, so there are two: a small copy after each run, and a whole one that small runs leave alone.
    `write` puts them under target/run, which `dbt docs generate` and `dbt compile` do not touch. -#}
{% macro _copy_limits() %}
  {% set window = dbt_odcs._setting('compliance_window_days', 30) | int %}
  {{ return({'window': window, 'days': [90, window] | max, 'points': 60, 'newest_rows': 2000, 'incidents': 50, 'stretches': 30}) }}
{% endmacro %}


{#- The history of this run's nodes, and the newest rows of all others: those that the whole copy may lack. -#}
{% macro _copy_recent(run) %}
  {% set since = dbt_odcs._time_of_row(run, dbt_odcs._copy_limits().newest_rows) %}
  {% set of_run = [] if dbt_odcs._copies_whole(run) else run.rows | map(attribute='node_id') | unique(case_sensitive=true) | list %}
  {% do dbt_odcs._write_copy(run, of_run if since else dbt_odcs._contracted_nodes(), since) %}
{% endmacro %}


{#- If the run selected odcs_results, or would itself fill half of a small copy. -#}
{% macro _copies_whole(run) %}
  {{ return('model.dbt_odcs.odcs_results' in run.results | map(attribute='node.unique_id')
    or 2 * run.rows | length > dbt_odcs._copy_limits().newest_rows) }}
{% endmacro %}


{#- The second on-run-end hook. -#}
{% macro _copy_history(results) %}
  {% set run = dbt_odcs._memory().get('recorded') if execute else none %}
  {% if run and dbt_odcs._copies_whole(run) %}
    {% do dbt_odcs._attempt(dbt_odcs._copy_whole, run, 'the history was not copied for the report') %}
  {% endif %}
  {{ return('') }}
{% endmacro %}


{#- With a short history, the first hook has just made it. -#}
{% macro _copy_whole(run) %}
  {% do write(run.whole) if run.get('whole') else dbt_odcs._write_copy(run, dbt_odcs._contracted_nodes(), none) %}
{% endmacro %}


{% macro _contracted_nodes() %}
  {% set ids = [] %}
  {% for id, node in dict(graph.nodes, **graph.sources).items() %}
    {% if node.resource_type in ('model', 'seed', 'snapshot', 'source') %}
      {% do ids.append(id) if dbt_odcs._facts(node) %}
    {% elif node.resource_type == 'test' and node.config.enabled and not node.get('test_metadata') and dbt_odcs._facts(node).get('test') %}
      {% do ids.append(dbt_odcs._tested_node(node).recorded_as) %}
    {% endif %}
  {% endfor %}
  {{ return(ids | unique(case_sensitive=true) | list) }}
{% endmacro %}


{#- A summary and the recent results of these nodes, and every result after `since`. -#}
{% macro _write_copy(run, ids, since) %}
  {% set window = [dbt_odcs._copy_limits().window, dbt_odcs._setting('compliance_target_percent', 99) | float] %}
  {% set copy = tojson(dict(
    dbt_odcs._summaries(run, ids) if ids else {},
    format=1, invocation_id=invocation_id, target=target.name, schema=target.schema, window=window,
    since=since, until=dbt_odcs._utc_text(run.now), summarized=ids, clauses=dbt_odcs._recent_results(run, ids, since),
  )) %}
  {% do write(copy) %}
  {% do run.update(whole=copy) if not since %}
{% endmacro %}


{#- Two rows for a clause, of its blocked results and of the others: each has its newest result, and the recent ones
    packed into `points`. However many builds are blocked, what readers have stays in the copy. -#}
{% macro _recent_results(run, ids, since) %}
  {% set latest = ['contract_id', 'contract_version', 'check_type', 'unit', 'promised', 'message', 'tolerated', 'terms_hash', 'failed_parents'] %}
  {% set is_new = "checked_at > cast('" ~ since ~ "' as " ~ dbt_odcs._history_templates().timestamp ~ ')' if since else '1 = 0' %}
  {% set is_blocked = "case when stage = 'blocked' then 1 else 0 end" %}
  {% set sql %}
    select node_id, clause,
      {%- for name in latest %}
      max(case when recency = 1 then {{ name }} end) as {{ name }},
      {%- endfor %}
      {{ dbt_odcs._packed(['checked_at', 'stage', 'status', 'measured', 'limit_value', 'held_rows']) }} as points
    from (
      select recorded.*, {{ is_blocked }} as is_blocked,
        row_number() over (partition by node_id, clause, {{ is_blocked }} order by checked_at desc) as recency
      {{ dbt_odcs._from_recent(run, dbt_odcs._equals_any('node_id', ids) ~ ' or ' ~ is_new) }}
    ) as ranked
    where recency <= {{ dbt_odcs._copy_limits().points }} or {{ is_new }}
    group by node_id, clause, is_blocked
    order by max(checked_at)
  {% endset %}
  {% set clauses = [] %}
  {% for row in dbt_odcs._committed(sql, true) %}
    {% do clauses.append(dict(zip(['node_id', 'clause'] + latest + ['points'], row))) %}
  {% endfor %}
  {{ return(clauses) }}
{% endmacro %}


{#- When the nth newest row was checked, as text, or none if there are fewer. -#}
{% macro _time_of_row(run, n) %}
  {% set sql %}
    select count(*) as found, cast(min(checked_at) as {{ dbt_odcs._history_templates().text }}) as oldest
    from (
      select checked_at
      {{ dbt_odcs._from_recent(run, '1 = 1') }}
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


{% macro _equals_any(column, texts) %}
  {%- set warehouse = dbt_odcs._warehouse() -%}
  {{ column }} in ({% for text in texts %}{{ dbt_odcs._literal(warehouse, text) }}, {% endfor %}'')
{%- endmacro %}
