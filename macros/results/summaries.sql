{#- What the views have of these nodes, in a size that does not grow with their history. Each row is a node, a clause
    and packed values. -#}
{% macro _summaries(run, ids) %}
  {% set limits, of_nodes = dbt_odcs._copy_limits(), dbt_odcs._equals_any('node_id', ids) %}
  {% set start = dbt_odcs._utc_literal(run.now - modules.datetime.timedelta(days=limits.window)) %}

  {#- Only a clause that was breached has incidents, and only a model whose builds failed has aged, so no other is read
      beyond the window. #}
  {% set troubled = dbt_odcs._committed('select distinct node_id, clause '
    ~ dbt_odcs._from_recent(run, of_nodes ~ " and (status in ('fail', 'error') or (status = 'skipped' and clause = 'dbt.build'))"), true) %}
  {% set troubled_ids = troubled | map(attribute=0) | unique(case_sensitive=true) | list %}
  {% set aging = dbt_odcs._aging_clauses(troubled_ids) %}
  {% set in_window = dbt_odcs._results_of(run.table, of_nodes ~ ' and checked_at >= ' ~ start, aging) %}

  {% set counts %}
    select node_id, clause, {{ dbt_odcs._cells(['checks', 'breaches', 'blocked_builds']) }} as packed
    from ({{ dbt_odcs._compliance_counts(in_window, start) }}) as counts
  {% endset %}
  {% set queries = {'counts': counts, 'stretches': dbt_odcs._stretches(in_window, start)} %}
  {% if troubled %}
    {% set clauses = troubled | map(attribute=1) | list + aging | map(attribute='clause') | list + ['dbt.build'] %}
    {% set wanted = dbt_odcs._equals_any('node_id', troubled_ids) ~ ' and ' ~ dbt_odcs._equals_any('clause', clauses | unique(case_sensitive=true)) %}
    {% set incidents %}
      select node_id, clause,
        {{ dbt_odcs._packed(['started_at', 'recovered_at', 'reached_readers_at', 'failed_runs', 'blocked_runs']) }} as packed
      from (
        select incidents.*, row_number() over (partition by node_id, clause order by started_at desc) as recency
        from ({{ dbt_odcs._incidents(dbt_odcs._results_of(run.table, wanted, aging)) }}) as incidents
        where recovered_at is null or recovered_at >= {{ start }}
      ) as ranked
      where recency <= {{ limits.incidents }}
      group by node_id, clause
    {% endset %}
    {% do queries.update(incidents=incidents) %}
  {% endif %}
  {% set found = {} %}
  {% for name, sql in queries.items() %}{% do found.update({name: dbt_odcs._committed(sql, true) | map('list') | list}) %}{% endfor %}
  {{ return(found) }}
{% endmacro %}


{#- For the plots: the range of each verdict in each part of the window. A count of bad rows that is 0 needs none. -#}
{% macro _stretches(results, start) %}
  {% set limits = dbt_odcs._copy_limits() %}
  {% set seconds = [86400 * limits.window // limits.stretches, 1] | max %}
  select node_id, clause,
    {{ dbt_odcs._packed(['first_at', 'last_at', 'status', 'is_blocked', 'lowest', 'highest', 'limit_value']) }} as packed
  from (
    select node_id, clause, status, is_blocked, min(checked_at) as first_at, max(checked_at) as last_at,
      min(measured) as lowest, max(measured) as highest, limit_value
    from (
      select results.*, case when stage = 'blocked' then 1 else 0 end as is_blocked,
        floor(({{ dbt.datediff(start, 'checked_at', 'second') }}) / {{ seconds }}) as part
      from ({{ results }}) as results
      where checked_at >= {{ start }} and measured is not null and (measured <> 0 or limit_value <> 0 or status <> 'pass')
    ) as parts
    group by node_id, clause, status, is_blocked, part, limit_value
  ) as stretches
  group by node_id, clause
{% endmacro %}


{% macro _cells(names) %}
  {% set text, cells = dbt_odcs._history_templates().text, [] %}
  {% for name in names %}{% do cells.extend(["coalesce(cast(" ~ name ~ " as " ~ text ~ "), '')", "'|'"]) %}{% endfor %}
  {{ return(dbt.concat(cells[:-1])) }}
{% endmacro %}


{% macro _packed(names) %}
  {{ return(dbt.listagg(dbt_odcs._cells(names), "','")) }}
{% endmacro %}
