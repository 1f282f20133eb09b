{#- Why the running model's rows cannot be audited in a stage, if so. generator/dbt_odcs/dbt/gate/plan.py says the same. -#}
{% macro _stage_obstacle(node) %}
  {% set config = node.config %}
  {% if config.materialized not in ('table', 'incremental') or node.language != 'sql' %}
    {% do return('it is a Python model' if node.language != 'sql' else 'it is built as ' ~ config.materialized) %}
  {% elif dbt_odcs._changes_rows(node, dbt_odcs._hooks_before_gate(node)) and dbt_odcs._warehouse().transactional_ddl
          and not model.get('batch') %}
    {% do return('a post-hook changes its rows') %}
  {% elif config.materialized != 'incremental' or not is_incremental() %}
    {% do return(none) %}
  {% endif %}

  {% set strategy = dbt_odcs._strategy(node) %}
  {% if strategy not in ('append', 'merge', 'delete+insert', 'insert_overwrite', 'replace_where', 'by_time') %}
    {% do return('the strategy `' ~ strategy ~ '` is not one of dbt' ~ "'s own") %}
  {% endif %}
  {% for key, value in config.items() if value and strategy == 'merge'
       and modules.re.match('merge_(?!returning|with_schema)|.*matched_|(source|target)_alias', key) %}
    {% do return('with `' ~ key ~ '` the staged row is not the published row') %}
  {% endfor %}
  {% do return(none) %}
{% endmacro %}


{#- Why an error in the gate's post-hook would not undo the build, if so. -#}
{% macro _rollback_obstacle(node) %}
  {% if not dbt_odcs._warehouse().transactional_ddl %}
    {% do return(target.type ~ ' cannot roll a build back') %}
  {% elif node.config.materialized not in ('table', 'incremental') or node.language != 'sql' %}
    {% do return('it has no transaction') %}
  {% elif node.config.get('incremental_strategy') == 'microbatch' %}
    {% do return('each microbatch is committed on its own') %}
  {% elif dbt_odcs._commits(dbt_odcs._hooks_before_gate(node)) %}
    {% do return('an earlier post-hook commits') %}
  {% endif %}
  {% do return(none if dbt_odcs._in_transaction() else 'a hook or a macro has committed the build') %}
{% endmacro %}


{#- A commit may hide in a hook or a macro. After it, each statement is a transaction of its own. -#}
{% macro _in_transaction() %}
  {% set ask = dbt_odcs._warehouse().transaction_id %}
  {% do return(not ask or run_query(ask).rows[0][0] == run_query(ask).rows[0][0]) %}
{% endmacro %}
