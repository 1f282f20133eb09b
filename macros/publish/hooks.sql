{#- The pre-hooks that the generator writes. When the generated macro file is in place, `gate_hooks` removes them from
    the list of hooks and does their work. So if dbt runs one of them itself, that file is missing or overridden. -#}

{#- Marks a model that has a gate on at least one target. The refs in `tables` make those tables parents of the
    model. -#}
{% macro gate(default='block', tables={}) %}
  {% set node = dbt_odcs._building_node() %}
  {% if not node %}{% do return('') %}{% endif %}
  {% set mode = dbt_odcs._facts(node).get('on_violation') or dbt_odcs._setting('on_violation', default) %}
  {% if mode not in ('fail', 'block', 'quarantine') %}
    {% do exceptions.raise_compiler_error(
      'Not published: on_violation is `' ~ mode ~ '`. It takes fail, block or quarantine.') %}
  {% endif %}

  {% set job = dbt_odcs._running_job() %}
  {% if job and job.step == 'opening' %}
    {% do job.update(mode=mode, tables=tables) %}
  {% elif mode != 'fail' and not dbt_odcs._build_context().is_clone and dbt_odcs._can_be_staged(node, mode) %}
    {% do dbt_odcs._refuse_unwired(node, 'run_hooks') %}
  {% else %}
    {% do dbt_odcs.prepare() %}
  {% endif %}
  {% do return('') %}
{% endmacro %}


{#- Marks a node that has sensitive columns, masks or grants. -#}
{% macro protect() %}
  {% set node = dbt_odcs._building_node() %}
  {% do dbt_odcs._refuse_unwired(node, 'run_hooks') if node %}
  {% do return('') %}
{% endmacro %}


{#- Marks a model that is incremental, has constraints, or has a column that may have either of two types. This hook
    also works without the generated macro file. -#}
{% macro prepare() %}
  {% set node = dbt_odcs._building_node() %}
  {% do dbt_odcs._refuse_missing_gate(node) if node %}
  {% do dbt_odcs._prepare_unstaged(node, 'dbt_odcs.' in pre_hooks[-1].sql) if node %}
  {% do return('') %}
{% endmacro %}


{#- Fails if the setting `on_violation` asks for a gate, but the generator has not run since it was set. For a model
    with no generated hook, the drift test calls this. Models of installed packages are exempt: their own project
    decides their gates. -#}
{% macro _refuse_missing_gate(node) %}
  {% set mode = dbt_odcs._setting('on_violation') %}
  {% if mode not in ('block', 'quarantine') or node.package_name != project_name %}{% do return(none) %}{% endif %}
  {% set facts = dbt_odcs._facts(node) %}
  {% if facts.format and not facts.on_violation and dbt_odcs._can_be_staged(node, 'fail')
      and not dbt_odcs._gate_hook(node) %}
    {% do exceptions.raise_compiler_error('The setting on_violation is ' ~ mode ~ ', but ' ~ node.name
      ~ ' was generated with no gate, so its rows are not audited. Run generate-dbt.') %}
  {% endif %}
{% endmacro %}


{% macro _refuse_unwired(node, name) %}
  {% set line = 'begin it with {% if dbt_odcs.gate_hooks(hooks, inside_transaction) %}{{ return("") }}{% endif %}'
    if name == 'run_hooks' else 'replace `caller()` in it with `dbt_odcs.gate_sql(name, caller())`' %}
  {% do exceptions.raise_compiler_error(
    'Not published: the build of ' ~ node.name ~ ' does not go through dbt_odcs, so '
    ~ 'its contract cannot protect it. Run generate-dbt, and commit macros/dbt_odcs.generated.sql. '
    ~ 'If the project has its own macro `' ~ name ~ '`, ' ~ line ~ '. '
    ~ 'A custom materialization has to call `run_hooks(pre_hooks)` first.') %}
{% endmacro %}


{% macro _gate_hook(node) %}
  {% for hook in dbt_odcs._hooks_of(node, 'pre') if 'dbt_odcs.gate(' in hook.sql %}{% do return(hook) %}{% endfor %}
  {% do return(none) %}
{% endmacro %}
