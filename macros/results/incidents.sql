{#- Selects the incidents. An incident is a streak of breaches of one clause, and the pass that ends it. A pass in a
    blocked build does not end it, because those rows were not published. While builds are failing, a test of the old
    rows does not end it either, unless those rows had the breach. `first` names columns to take from the incident's
    first row. -#}
{% macro _incidents(results, first=[]) %}
  {% set of_node = 'over (partition by node_id order by checked_at rows unbounded preceding)' %}
  {% set of_clause = 'over (partition by node_id, clause order by checked_at rows unbounded preceding)' %}
  {% set is_blocked = "case when stage = 'blocked' then 1 else 0 end" %}
  select node_id, clause,
    {%- for name in first %}
    max(case when step = 1 then {{ name }} end) as {{ name }},
    {%- endfor %}
    min(case when kept = 0 then began_at end) as started_at,
    max(case when kept = 1 then checked_at end) as recovered_at,
    min(case when status = 'fail' and stage <> 'blocked' and clause <> 'dbt.build' then began_at end)
      as reached_readers_at,
    count(case when kept = 0 then 1 end) as failed_runs,
    count(case when kept = 0 and stage = 'blocked' then 1 end) as blocked_runs
  from (
    select episodes.*
      {%- if first %}, row_number() over (partition by node_id, clause, episode order by checked_at) as step{% endif %}
    from (
      select verdicts.*, sum(kept) {{ of_clause }} - kept as episode
      from (
        select results.*, case when status in ('fail', 'error') then 0 else 1 end as kept,
          max(case when clause = 'dbt.build' and status = 'pass' then checked_at end) {{ of_node }} as built_at,
          max(case when clause = 'dbt.build' and status <> 'pass' then checked_at end) {{ of_node }} as stuck_at,
          lag(status) over (partition by node_id, clause, {{ is_blocked }} order by checked_at) as status_before
        from ({{ results }}) as results
        where status in ('fail', 'error') or (status in ('pass', 'warn') and stage <> 'blocked')
      ) as verdicts
      where kept = 0 or stage <> 'test' or status_before in ('fail', 'error') or stuck_at is null or built_at > stuck_at
    ) as episodes
  ) as steps
  group by node_id, clause, episode
  having min(kept) = 0
{% endmacro %}
