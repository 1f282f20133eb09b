{#- What the history views read: this target's results, for the clauses that exist now. `with_edits` marks the results
    of clauses whose arguments have changed since. A view that would be too long lists only nodes. -#}
{% macro _current_results(table, with_edits=false) %}
  {% if not execute %}{{ return('') }}{% endif %}
  {% set sql = dbt_odcs._listed_results(table, ['clauses', 'hashes'] if with_edits else ['clauses']) %}
  {% if sql | length <= dbt_odcs._history_templates().longest_view %}{{ return(sql) }}{% endif %}
  {% if with_edits %}
    {% do print('dbt_odcs: a view on ' ~ target.type
      ~ " cannot list all of the project's clauses, so the history views "
      ~ 'keep removed and edited ones as they last stood. `dbt-odcs report` does not.') %}
  {% endif %}
  {{ return(dbt_odcs._listed_results(table, [])) }}
{% endmacro %}


{#- Results that are newer than the view are always kept. `render()` keeps --empty from emptying the view. -#}
{% macro _listed_results(table, listed) %}
  {% set current = dbt_odcs._current_clauses() %}
  {% set is_current = dbt.position(dbt.concat(["'|'", 'known.clause', "'|'"]), 'checked.clauses') ~ ' > 0'
    ~ " or (checked.node_id is not null and known.clause like 'dbt.%')" %}
  {% set is_newer = 'measured_at >= ' ~ dbt_odcs._utc_literal(modules.datetime.datetime.now(modules.pytz.utc)) %}
  {% set aging = dbt_odcs._aging_clauses(current | map(attribute='node_id')) %}
  {% set results = dbt_odcs._with_aged_results(
    'from ' ~ table.render() ~ ' as recorded where format_version = ' ~ dbt_odcs._history_format()
      ~ ' and ' ~ dbt_odcs._of_this_target(),
    aging and dbt_odcs._literal_rows({'node_id': 'text', 'clause': 'text', 'overdue': 'text'}, aging),
    dbt_odcs._equals_any('node_id', aging | map(attribute='node_id') | unique(case_sensitive=true)),
  ) %}
  select known.*,
    {%- if 'hashes' in listed %}
    checked.hashes <> '' and terms_hash <> 'hand-written' and not {{ is_newer }}
      and {{ dbt.position('substring(terms_hash, 1, 6)', 'checked.hashes') }} = 0
    {%- else %} false
    {%- endif %} as is_edited
  from ({{ results }}) as known
  left join ({{ dbt_odcs._literal_rows(dict.fromkeys(['node_id'] + listed, 'text'), current) }}) as checked
    on checked.node_id = known.node_id
  where {{ is_current if listed else 'checked.node_id is not null' }} or {{ is_newer }}
{% endmacro %}
