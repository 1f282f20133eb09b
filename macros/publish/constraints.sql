{#- Lifts constraints only if there are tolerances. dbt compiles a macro when it is first called, so this small macro
    saves other builds from compiling the rest of the file. -#}
{% macro _follow_tolerances(node) %}
  {% if dbt_odcs._setting('tolerances') or var('odcs_accept', none) %}
    {% do dbt_odcs._lift_constraints(node) %}
  {% endif %}
{% endmacro %}


{#- Removes each constraint whose clauses all have a tolerance, because it would refuse the tolerated rows. The tests
    still check those clauses. -#}
{% macro _lift_constraints(node) %}
  {% set tolerated = dbt_odcs._tolerances(node) | rejectattr('lapse') | map(attribute='clause') | list %}
  {% if not tolerated %}{% do return(none) %}{% endif %}
  {% set guards = dbt_odcs._constraint_guards(node) %}
  {% set quote = dbt_odcs._warehouse().quote %}
  {% for holder, type in [(model, 'primary_key')] + zip(model.columns.values(),
      ['not_null'] * model.columns | length) | list %}
    {% set column = holder if type == 'not_null' else none %}
    {% set clauses = guards.get(column and column.name | replace(quote * 2, quote), []) %}
    {% if clauses and not clauses | reject('in', tolerated) | list
        and (holder.constraints or []) | selectattr('type', 'eq', type) | list %}
      {% set is_omitted = dbt_odcs._omit_constraint(column) %}
      {% set outcome = dbt_odcs._lift_live_constraint(node, column) if is_incremental()
        else 'so the table is built without {0}' if is_omitted
        else 'but {0} still refuses such rows, as on this dbt only a gated model can leave it out' %}
      {% set constraint = 'the not_null constraint of ' ~ column.name if column else 'its primary_key constraint' %}
      {% if outcome %}
        {% set cause = clauses | join(' and ') ~ (' are' if clauses[1:] else ' is') ~ ' tolerated, ' %}
        {% do print(dbt_odcs._one_line(node.name ~ ': ' ~ cause ~ outcome.format(constraint) ~ '.')) %}
      {% endif %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{#- Maps each column to the clauses that its not_null constraint enforces. The key `none` has the primary key's
    clause. -#}
{% macro _constraint_guards(node) %}
  {% set guards = {} %}
  {% for spec in dbt_odcs._specs_of(node, {}, {}) %}
    {% for check in spec.checks if check.check in ('required', 'primaryKey') and check.severity != 'warn' %}
      {% for column in (check.columns or [check.column]) + ([none] if check.check == 'primaryKey' else [])
          if column is string or column is none %}
        {% do guards.setdefault(column, []).append(dbt_odcs._clause_id(check)) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {% do return(guards) %}
{% endmacro %}


{#- Drops the constraint from an existing table if it can. Returns a phrase that says what happened, with {0} for the
    constraint's name, or none if the table has no such constraint. -#}
{% macro _lift_live_constraint(node, column) %}
  {% set statement = adapter.dispatch('_drop_constraint_sql', 'dbt_odcs')(this, column) %}
  {% set refresh = '`dbt build --select ' ~ dbt_odcs._names_of(node)[-1] ~ ' --full-refresh`' %}
  {% if statement is none %}
    {% do return('but {0} may still refuse such rows. Drop it, or run ' ~ refresh ~ ' while the tolerance holds') %}
  {% elif statement %}
    {% do dbt_odcs._execute(statement) %}
    {% do return('so {0} is dropped from the table. The tests still check it, and ' ~ refresh
      ~ ' restores it once the tolerance has ended') %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}
