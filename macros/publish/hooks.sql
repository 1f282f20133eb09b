{#- The pre-hooks that the generator writes. With the generated macro file in place, `gate_hooks` takes them out of the
    list and does their work. So one that dbt runs itself has found the file missing or hidden. -#}

{#- The model has a gate on some target. The refs in `tables` make those tables parents of the model. -#}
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


{#- The node has sensitive columns, masks or grants. -#}
{% macro protect() %}
  {% set node = dbt_odcs._building_node() %}
  {% do dbt_odcs._refuse_unwired(node, 'run_hooks') if node %}
  {% do return('') %}
{% endmacro %}


{#- The model is incremental, or has constraints or a choice of types. This one also works without the macro file. -#}
{% macro prepare() %}
  {% set node = dbt_odcs._building_node() %}
  {% do dbt_odcs._refuse_missing_gate(node) if node %}
  {% do dbt_odcs._prepare_unstaged(node, 'dbt_odcs.' in pre_hooks[-1].sql) if node %}
  {% do return('') %}
{% endmacro %}


{#- The setting was turned on, and the generator has not run since. A model with no hook finds out only in its drift
    test. An installed package has the gates that its own project gave it. -#}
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
