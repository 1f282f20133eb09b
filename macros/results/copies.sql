{#- The report works from a copy of the history, which the hooks leave in dbt's target folder. A hook can write one file
    and read none, so there are two: a small copy after each run, and a whole one that small runs leave alone.
    `write` puts them under target/run, which `dbt docs generate` and `dbt compile` do not touch.
      window, days   the compliance window, and how far back a copy looks
      runs           the newest runs of each node, of which it has every result
      newest_rows    the newest results of the target that a small copy has -#}
{% macro _copy_limits() %}
  {% set window = dbt_odcs._setting('compliance_window_days', 30) | int %}
  {{ return({'window': window, 'days': [90, window + 30] | max, 'runs': 40, 'newest_rows': 2000}) }}
{% endmacro %}


{#- Writes the small copy: the history of this run's nodes, and the newest rows of all other nodes, which the whole copy
    may lack. A run writes a whole copy instead if it selects odcs_results, or if its own results would fill half of a
    small copy. -#}
{% macro _copy_recent(run) %}
  {% set is_whole = 'model.dbt_odcs.odcs_results' in run.results | map(attribute='node.unique_id')
    or 2 * run.rows | length > dbt_odcs._copy_limits().newest_rows %}
  {% set ids = run.rows | map(attribute='node_id') | unique(case_sensitive=true) | list %}
  {% set copy = dbt_odcs._history_copy(run) if is_whole or not run.since
    else dbt_odcs._history_copy(run, ids, run.since) %}
  {% do run.update(whole=copy) if is_whole %}
  {% do write(tojson(dict(copy, since=copy.until, clauses=[], aging=[]) if is_whole and run.since else copy)) %}
{% endmacro %}


{#- The second on-run-end hook. -#}
{% macro _copy_history() %}
  {% set whole = dbt_odcs._cache().get('recorded', {}).get('whole') if execute %}
  {% do write(tojson(whole)) if whole %}
  {{ return('') }}
{% endmacro %}


{#- For `--from-warehouse`: prints a whole copy. It writes nothing, so a role that can only read is enough. -#}
{% macro _print_history() %}
  {% set answer = {'target': target.name, 'schema': target.schema, 'is_on': dbt_odcs._setting('history', false)} %}
  {% set table = dbt_odcs._history_table() if answer.is_on %}
  {% if table and dbt_odcs._history_exists(table) %}
    {% set run = {'table': table, 'now': modules.datetime.datetime.now(modules.pytz.utc)} %}
    {% do answer.update(copy=dbt_odcs._history_copy(dict(run, lacking=dbt_odcs._columns_to_add(table)))) %}
    {% if not answer['copy'].clauses %}
      {% set schema = "''" if 'target_schema' in dbt_odcs._columns_to_add(table) else 'target_schema' %}
      {% set rows = dbt_odcs._committed('select distinct target_name, ' ~ schema ~ ' from ' ~ table ~ ' limit 10',
        true) %}
      {% do answer.update(others=rows | map('list') | list) %}
    {% endif %}
  {% endif %}
  {% do dbt_odcs._answer(dict(answer, table=table | string)) %}
{% endmacro %}


{#- The history of these nodes, and every result after `since`. With no `ids`, the history of all nodes. -#}
{% macro _history_copy(run, ids=none, since=none) %}
  {% set is_new = "checked_at > cast('" ~ since ~ "' as " ~ dbt_odcs._history_templates().timestamp ~ ')' if since
    else '1 = 0' %}
  {% set clauses = dbt_odcs._packed_results(run, '1 = 1' if ids is none else dbt_odcs._equals_any('node_id', ids),
    is_new) %}
  {{ return({
    'format': 1, 'invocation_id': invocation_id, 'since': since, 'until': dbt_odcs._utc_text(run.now),
    'target': target.name, 'schema': target.schema, 'settings_target': dbt_odcs._settings().target,
    'window': [dbt_odcs._copy_limits().window, dbt_odcs._setting('compliance_target_percent', 99) | float],
    'aging': dbt_odcs._aging_clauses(clauses | selectattr('check_type', 'eq', 'freshness') | map(attribute='node_id')
      | unique(case_sensitive=true)),
    'clauses': clauses,
  }) }}
{% endmacro %}


{#- Selects the results in packed form. Each row has one clause's results of up to 500 runs in `points`, which fits
    every warehouse's limit for text. Only the newest blocked result, and the newest of the others, keep their
    messages. -#}
{% macro _packed_results(run, of_nodes, is_new) %}
  {% set text, lacking, cells = dbt_odcs._history_templates().text, run.get('lacking', []), [] %}
  {% for name in ['checked_at', 'stage', 'status', 'measured', 'limit_value', 'held_rows'] if name not in lacking %}
    {% do cells.extend(["'|'", "coalesce(cast(" ~ name ~ " as " ~ text ~ "), '')"]) %}
  {% endfor %}
  {#- A monitor's expected range differs in each run, and the report plots it. #}
  {% set range = "case when check_type like '%.anomaly' then replace(promised, ',', '') end" %}
  {% do cells.extend(["'|'", 'coalesce(' ~ range ~ ", '')"]) if 'held_rows' not in lacking %}
  {% set texts = [
    'contract_id', 'contract_version', 'promised', 'message', 'tolerated', 'terms_hash', 'failed_parents',
  ] %}
  {% set latest = texts | reject('in', lacking) | list %}
  {% set sql %}
    with {{ dbt_odcs._needed_results(run, of_nodes, is_new) }}
    select node_id, clause, max(check_type) as check_type, max(unit) as unit,
      {%- for name in latest %}
      max(case when is_newest then {{ name }} end) as {{ name }},
      {%- endfor %}
      {{ dbt.listagg(dbt.concat(cells[1:]), "','") }} as points
    from needed
    group by node_id, clause, is_blocked, part
    order by max(checked_at)
  {% endset %}
  {% set clauses = [] %}
  {% for row in dbt_odcs._committed(sql, true) %}
    {% do clauses.append(dict(zip(['node_id', 'clause', 'check_type', 'unit'] + latest + ['points'], row))) %}
  {% endfor %}
  {{ return(clauses) }}
{% endmacro %}


{#- Common table expressions that end in `needed`: the results from which the report gets the same answers as the views,
    now or later. Most results are a count of 0 in a clause that always passes, and only the newest of those are needed.
    The others are:
      - in the window: builds, service levels, measured values, and all of a clause that failed
      - before it: back to the last pass of a clause that failed since, with its node's builds and freshness
    A node whose incident may be older than `days` has all of its history read. -#}
{% macro _needed_results(run, of_nodes, is_new) %}
  {% set limits, datetime = dbt_odcs._copy_limits(), modules.datetime %}
  {% set start = dbt_odcs._utc_literal(run.now - datetime.timedelta(days=limits.window)) %}
  {% set of_node = 'over (partition by node_id)' %}
  {% set fails = "(status in ('fail', 'error') or (status = 'skipped' and clause = 'dbt.build'))" %}
  {% set passed_before = "checked_at < " ~ start ~ " and status in ('pass', 'warn') and stage <> 'blocked'" %}
  {% set is_newest = "checked_at = case when stage = 'blocked' then newest_blocked_at else newest_other_at end" %}
  history as (
    select * {{ dbt_odcs._from_recent(run, of_nodes ~ ' or ' ~ is_new) }}
    union all
    select * from {{ run.table }} as earlier
    where {{ dbt_odcs._of_this_target(run.get('lacking', [])) }} and {{ of_nodes }}
      and checked_at < {{ dbt_odcs._utc_literal(run.now - datetime.timedelta(days=limits.days)) }}
      and node_id in (
        select node_id {{ dbt_odcs._from_recent(run, of_nodes) }}
        group by node_id, clause
        having count(case when {{ fails }} then 1 end) > 0 and count(case when {{ passed_before }} then 1 end) = 0
      )
  ),
  runs as (
    select node_id as run_node, checked_at as run_at,
      row_number() over (partition by node_id order by checked_at desc) as recency
    from (select distinct node_id, checked_at from history) as distinct_runs
  ),
  summaries as (
    select node_id, clause,
      max(case when stage = 'blocked' then checked_at end) as newest_blocked_at,
      max(case when stage <> 'blocked' then checked_at end) as newest_other_at,
      max(case when {{ fails }} then checked_at end) as failed_at,
      max(case when {{ passed_before }} then checked_at end) as passed_at,
      max(case when {{ passed_before }} and stage <> 'test' then checked_at end) as passed_build_at
    from history
    group by node_id, clause
  ),
  {#- A test that passes does not always end an incident while builds are failing. #}
  settled as (
    select summaries.*, coalesce(
      case when max(case when clause = 'dbt.build' then failed_at end) {{ of_node }} is null then passed_at end,
      passed_build_at,
      {{ dbt_odcs._utc_literal(run.now - datetime.timedelta(days=36500)) }}
    ) as settled_at
    from summaries
  ),
  clauses as (
    select node_id as clause_node, clause as clause_id, newest_blocked_at, newest_other_at,
      case when failed_at > settled_at then settled_at end as needed_from,
      min(case when failed_at > settled_at then settled_at end) {{ of_node }} as node_needed_from
    from settled
  ),
  needed as (
    select history.*, {{ is_newest }} as is_newest,
      case when stage = 'blocked' then 1 else 0 end as is_blocked, floor(recency / 500) as part
    from history
    join clauses on clause_node = node_id and clause_id = clause
    join runs on run_node = node_id and run_at = checked_at
    where recency <= {{ limits.runs }} or {{ is_newest }} or {{ is_new }}
      or checked_at >= needed_from
      or (check_type in ('build', 'freshness') and checked_at >= node_needed_from)
      or (checked_at >= {{ start }} and (
        check_type in ('build', '{{ dbt_odcs._service_level_kinds() | join("', '") }}')
        or status <> 'pass' or measured <> 0 or limit_value <> 0))
  )
{% endmacro %}


{% macro _from_recent(run, wanted) %}
  {%- set start = run.now - modules.datetime.timedelta(days=dbt_odcs._copy_limits().days) -%}
  from {{ run.table }} as recorded
  where {{ dbt_odcs._of_this_target(run.get('lacking', [])) }}
    and checked_at >= {{ dbt_odcs._utc_literal(start) }}
    and ({{ wanted }})
{%- endmacro %}
