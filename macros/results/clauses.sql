{#- Which clauses the project checks now, read from the graph without running a check.
    First, the id of the `engine: dbt` rule that a test came from. -#}
{% macro _custom_clause(test) %}
  {{ return(dbt_odcs._facts(test).get('clause')) }}
{% endmacro %}


{% macro _is_our_test(test) %}
  {{ return((test.get('test_metadata') or {}).get('namespace') == 'dbt_odcs' or dbt_odcs._custom_clause(test)) }}
{% endmacro %}


{#- The kind of check by clause id. It does not read the test's spec, which refuses faulty arguments. -#}
{% macro _clauses_of_test(test) %}
  {% set custom, kind = dbt_odcs._custom_clause(test), test.test_metadata.name %}
  {% if custom %}{{ return({custom: 'dbt'}) }}{% endif %}
  {% set given = dict(test.test_metadata.kwargs, **(test.test_metadata.kwargs.get('arguments') or {})) %}
  {% set column = given.column or (given.column_name or '').strip('"`') %}
  {% set columns = [given.columns] if given.columns is string
    else given.columns or ([column] if column else dbt_odcs._tested_node(test).columns | list) %}
  {% set checks = given.checks or [] if kind == 'quality'
    else [{'id': given.id}] if kind == 'freshness'
    else [{'check': 'arrived', 'columns': columns, 'id': given.id}] if given.compare_to
    else columns %}
  {% set clauses = {} %}
  {% for written in checks %}
    {% set check = written if written is mapping else {'check' if kind == 'quality' else 'column': written} %}
    {% set name = check.check or ('column' if kind == 'contract_drift' else kind) %}
    {% set naming = {
      'check': name, 'id': check.id or none, 'columns': check.columns or none,
      'column': check.column or (column if name != 'rowCount' else none),
    } %}
    {% do clauses.update({dbt_odcs._clause_id(dbt_odcs._decode(naming) if 'odcs-json:' in naming | string else naming): name}) %}
  {% endfor %}
  {% for name in ('extra', 'enforced', 'end_date') if kind == 'contract_drift' and (given[name] or name == 'extra') %}
    {% do clauses.update({name: name}) %}
  {% endfor %}
  {{ return(clauses or {test.name: kind}) }}
{% endmacro %}


{#- A row for each checked node, with its clause ids as `|a|b|`. -#}
{% macro _current_clauses() %}
  {% set memory = dbt_odcs._memory() %}
  {% if 'clauses' not in memory %}
    {% set by_node, rows = {}, [] %}
    {% for test in graph.nodes.values() if test.resource_type == 'test' and dbt_odcs._is_our_test(test) %}
      {% do by_node.setdefault(dbt_odcs._tested_node(test).unique_id, ['dbt.build']).extend(dbt_odcs._clauses_of_test(test)) %}
    {% endfor %}
    {% for id, clauses in by_node | dictsort %}{% do rows.append({'node_id': id, 'clauses': '|' ~ clauses | join('|') ~ '|'}) %}{% endfor %}
    {% do memory.update(clauses=rows) %}
  {% endif %}
  {{ return(memory.clauses) }}
{% endmacro %}


{#- What the views read: this target's results of the clauses that exist now. `render()` keeps --empty from emptying a view.
    `dbt run` and a later `dbt test` judge one build twice, so the gate's row gives way to a test that agrees. -#}
{% macro _current_results(table) %}
  {% if execute %}
    {% set checked = dbt_odcs._literal_rows({'node_id': 'text', 'clauses': 'text'}, dbt_odcs._current_clauses()) %}
    {% set is_current = dbt.position(dbt.concat(["'|'", 'followed.clause', "'|'"]), 'checked.clauses') ~ ' > 0' %}
    {% set built_at = dbt_odcs._utc_literal(modules.datetime.datetime.now(modules.pytz.utc)) %}
    select followed.*
    from (
      select recorded.*,
        lead(stage) over (partition by node_id, clause order by checked_at) as next_stage,
        lead(status) over (partition by node_id, clause order by checked_at) as next_status
      from {{ table.render() }} as recorded
      where format_version = {{ dbt_odcs._history_format() }} and {{ dbt_odcs._of_this_target() }}
    ) as followed
    left join ({{ checked }}) as checked on checked.node_id = followed.node_id
    where ({{ is_current }} or checked_at >= {{ built_at }})
      and not (stage = 'gate' and coalesce(next_stage = 'test' and next_status = status, false))
  {% endif %}
{% endmacro %}
