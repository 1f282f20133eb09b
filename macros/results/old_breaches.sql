{#- Carries a breach in the old rows over to this run's results. Under `scope: batch` a build does not see the old rows,
    so it cannot end their breach. If a clause's last result on published rows was `fail`, its new row gets that
    result. -#}
{% macro _keep_old_breaches(run, rows) %}
  {% set advice = '; a build checks only its new rows, so run dbt test once these are fixed' %}
  {% set of_nodes = dbt_odcs._equals_any('node_id', rows | map(attribute='node_id') | unique(case_sensitive=true)) %}
  {% set sql %}
    select node_id, clause, terms_hash, measured, message
    from (
      select recorded.*, row_number() over (partition by node_id, clause order by checked_at desc) as recency
      {{ dbt_odcs._from_recent(run, of_nodes ~ " and stage <> 'blocked' and status in ('pass', 'warn', 'fail')") }}
    ) as verdicts
    where recency = 1 and status = 'fail'
  {% endset %}
  {% for node_id, clause, terms, measured, message in dbt_odcs._committed(sql, true) %}
    {% for row in rows if (row.node_id, row.clause) == (node_id, clause) and terms in (none, row.terms_hash) %}
      {% do row.update(
        status='fail', tolerated=none, measured=none if measured is none else measured | float,
        message=(message or '') | replace(advice, '') ~ advice) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}
