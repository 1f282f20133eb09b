{#- What the gate needs from dbt beyond its documented interface. The generated macro file overrides two of dbt's
    macros, `run_hooks` and `statement`, and publish/build.sql works through those. -#}

{#- dbt's own `run_hooks`. DuckDB's adapter has its own version, which dbt v2 does not find under `dbt`. -#}
{% macro dbt_run_hooks(hooks, inside_transaction=true) %}
  {% set owner = dbt_duckdb if dbt_odcs._is_v2() and target.type == 'duckdb' else dbt %}
  {% do owner.run_hooks(hooks, inside_transaction) %}
  {% do return('') %}
{% endmacro %}


{#- dbt's own `statement`. -#}
{% macro dbt_statement(text, name, fetch_result, auto_begin, language) %}
  {% if language == 'python' and not dbt_odcs._is_v2() %}
    {% do dbt_odcs._python_statement(text, name, fetch_result, auto_begin) %}
  {% else %}
    {% call dbt.statement(name, fetch_result, auto_begin, language) %}{{ text }}{% endcall %}
  {% endif %}
{% endmacro %}


{#- Calls dbt's `statement` for a Python model. dbt-core runs a Python model only if its macro stack is a
    materialization and then dbt's `statement`, so any override of `statement` would break every Python model. This
    macro therefore hides its own frames until dbt has checked the stack. They must be restored before the model runs,
    or dbt would replace the model's error with one about the stack. To do that, the first frame is a lazy sequence:
    dbt's search for the word `materialization` in it runs the loop's filter, which restores the frames. -#}
{% macro _python_statement(text, name, fetch_result, auto_begin) %}
  {% set stack = context_macro_stack.call_stack %}
  {% set frames = stack | list %}
  {% for word in ['', 'materialization']
      if not word or [stack.clear(), stack.extend(frames + ['macro.dbt.statement'])] %}
    {% do stack.clear() %}
    {% do stack.append(loop | map('first')) %}
    {% call dbt.statement(name, fetch_result, auto_begin, 'python') %}{{ text }}{% endcall %}
    {% do [stack.clear(), stack.extend(frames)] %}
    {% do return(none) %}
  {% endfor %}
{% endmacro %}


{#- A node's hooks, each with `sql` and `transaction`. dbt v2 keeps them as they were written. -#}
{% macro _hooks_of(node, when) %}
  {% if not dbt_odcs._is_v2() %}{% do return(node.config.get(when ~ '-hook', [])) %}{% endif %}
  {% set given, hooks = node.config.get(when ~ '_hook') or [], [] %}
  {% for hook in ([given] if given is string or given is mapping else given) %}
    {% do hooks.append(dict({'transaction': true}, **({'sql': hook} if hook is string else hook))) %}
  {% endfor %}
  {% do return(hooks) %}
{% endmacro %}


{#- The node that a materialization is building, if any. Hooks are also rendered while dbt parses, and dbt v2 then has
    `execute` true and an empty graph. -#}
{% macro _building_node() %}
  {% set is_building = execute and pre_hooks is defined and model is defined and model and dbt_odcs._checks_run() %}
  {% do return(graph.get('nodes', {}).get(model.unique_id) if is_building else none) %}
{% endmacro %}


{#- The jobs of this run, in the one object that all its nodes share. -#}
{% macro _jobs() %}
  {% do return(graph.setdefault('dbt_odcs_jobs', {}).setdefault(invocation_id, {}) if graph is defined else {}) %}
{% endmacro %}


{#- Describes the build that dbt is about to run. dbt gives the model's post-hooks only to the last microbatch, which is
    how `is_last` is known. -#}
{% macro _build_context() %}
  {% do return({
    'sql': (compiled_code or '') | trim | trim(';') | trim,
    'pre_hooks': pre_hooks,
    'batch': model.get('batch'),
    'is_last': not model.get('batch') or post_hooks | length > 0,
    'is_clone': flags.WHICH == 'clone',
    'is_empty': flags.EMPTY,
    'runs_tests': flags.WHICH == 'build',
  }) %}
{% endmacro %}


{#- `text` with the model's SQL replaced by `select`, or none if it does not hold that SQL as a whole query.
    A short model such as `select 1` can also be the start of another query, which stays as it is. -#}
{% macro _replace_model_sql(text, model_sql, select) %}
  {% set parts = text.split(model_sql) %}
  {% set pieces = [parts[0]] %}
  {% for part in parts[1:] %}
    {% set rest = part | trim %}
    {% set is_whole = (rest[:1] in (')', ';') or (not rest and loop.last)) and not pieces[-1][-1:].isalnum() %}
    {% do pieces.extend([select if is_whole else model_sql, part]) %}
  {% endfor %}
  {% do return(pieces | join if select in pieces else none) %}
{% endmacro %}


{#- Marks the current context as the one that staged the rows. Under dbt State, dbt v2 can run the pre-hooks and
    post-hooks of a reused model in separate contexts, with no build between them. The mark is in the result store,
    which belongs to one context, so the post-hooks can tell whether a build ran. -#}
{% macro _mark_context() %}
  {% do store_raw_result(name='odcs_gate', message='staged', code='staged', rows_affected='') %}
{% endmacro %}


{% macro _is_marked_context() %}
  {% do return(load_result('odcs_gate') is not none) %}
{% endmacro %}


{#- Replaces the running model's table through the adapter's own `table` materialization.
    dbt-spark caches the table of an earlier batch with no type or format, which that materialization needs. -#}
{% macro _build_as_table() %}
  {% set cached = load_cached_relation(this) if target.type == 'spark' %}
  {% if cached and not cached.type %}
    {% set format = config.get('file_format') %}
    {% do adapter.cache_dropped(cached) %}
    {% do adapter.cache_added(
      cached.incorporate(type='table', is_delta=format == 'delta', is_iceberg=format == 'iceberg')) %}
  {% endif %}
  {% set name = 'materialization_table_' ~ ('default' if target.type == 'postgres' else target.type) %}
  {% do dbt[name]() %}
{% endmacro %}


{% macro _is_retry_of_refresh(node) %}
  {% set is_retry = 'retry' in (flags.INVOCATION_COMMAND or '').split() + [flags.WHICH] %}
  {% set own_choice = node.config.get('full_refresh') %}
  {% do return(is_retry and (flags.FULL_REFRESH if own_choice is none else own_choice)) %}
{% endmacro %}


{#- The end of the last microbatch of this run, or a time inside that batch. -#}
{% macro _end_of_batches() %}
  {% set given = invocation_args_dict.get('event_time_end') %}
  {% if not given and dbt_odcs._is_v2() %}
    {#- There the flag can be read only from the command line or the environment. #}
    {% set pattern = '\\s--event-time-end[\\s=]+\\W?([0-9-]{10}(?:[T ][0-9:]{8})?)' %}
    {% set given = modules.re.findall(pattern, invocation_args_dict.invocation_command) | first
      or env_var('DBT_EVENT_TIME_END', '') or env_var('DBT_ENGINE_EVENT_TIME_END', '') %}
  {% endif %}
  {% do return(given or run_started_at) %}
{% endmacro %}


{#- Builds the table without a column's not_null constraint or, with no column, without its primary key. Returns whether
    that is possible. dbt-core reads the constraints from `model`, which can be edited. On dbt v2 it cannot, so the
    statement is edited instead, and that needs the generated macro file. -#}
{% macro _omit_constraint(column) %}
  {% set holder, type = (column, 'not_null') if column else (model, 'primary_key') %}
  {% if not dbt_odcs._is_v2() %}
    {% do holder.update(constraints=holder.constraints | rejectattr('type', 'eq', type) | list) %}
    {% do return(true) %}
  {% endif %}
  {% set job = dbt_odcs._running_job() %}
  {% do job.omitted_constraints.append(column.name if column else none) if job %}
  {% do return(job is not none) %}
{% endmacro %}


{% macro _without_constraints(text, omitted) %}
  {% set columns = {} %}
  {% for name, column in model.columns.items() %}
    {% set kept = (column.constraints or []) | rejectattr('type', 'eq', 'not_null') | list %}
    {% do columns.update({name: dict(column, constraints=kept) if column.name in omitted else column}) %}
  {% endfor %}
  {% set constraints = (model.constraints or []) | rejectattr('type', 'eq', 'primary_key' if none in omitted
    else '') | list %}
  {% set lines = adapter.render_raw_columns_constraints(raw_columns=columns) | list
    + adapter.render_raw_model_constraints(raw_constraints=constraints) | list %}
  {% do return(text.replace(get_table_columns_and_constraints() | trim, '(' ~ lines | join(', ') ~ ')')) %}
{% endmacro %}


{#- Lists the table's indexes before the transaction begins, where a failure can be retried, and saves the answer for
    dbt. dbt-duckdb lists them before it replaces a table. That query fails if another thread has renamed an indexed
    table since the transaction began, which is likely during an audit. -#}
{% macro _list_indexes_early(job) %}
  {% set hooks = job.pre_hooks | map(attribute='sql') | join(' ') | lower %}
  {% for attempt in range(200) if target.type == 'duckdb' and job.warehouse.rolls_back and 'index' not in hooks %}
    {% if dbt_odcs._succeeds(dbt_odcs._list_indexes, job) %}{% break %}{% endif %}
  {% endfor %}
{% endmacro %}


{% macro _list_indexes(job) %}
  {% set place = dbt_odcs._literals(job.warehouse, [job.table.database, job.table.schema, job.table.identifier]) %}
  {% set sql = 'select index_name from duckdb_indexes() where [database_name, schema_name, table_name] = [{}]' %}
  {% set names = run_query(sql.format(place | join(', '))).rows | map(attribute=0) | list %}
  {% set list = dbt_odcs._literals(job.warehouse, names) | join(', ') %}
  {% do job.update(answers={'get_indexes_on_relation': 'select unnest([' ~ list ~ ']::varchar[]) as index_name'}) %}
{% endmacro %}
