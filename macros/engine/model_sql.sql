{#- show_rows over what the model's SQL gives now. An empty table of it tells the types, and is dropped at once. -#}
{% macro _show_from_sql(job) %}
  {% set sql = dbt_odcs._model_sql(job.node, job.merges) %}
  {% set select = '(\n' ~ sql ~ '\n)' %}
  {% set empty = dbt_odcs._new_stage(job, 'select * from ' ~ select ~ ' as selected where 1 = 0', job.node.config.get('sql_header')) %}
  {% do dbt_odcs._use_stage(job, empty) %}
  {% do dbt_odcs._drop(empty) %}
  {% do job.update(passing=select) %}
  {% do dbt_odcs._show_breaches(job, dbt_odcs._staged_rows(job), "the model's SQL, as a build that was stopped leaves no rows") %}
{% endmacro %}


{#- An operation has no compiled SQL, so the model is rendered here, with its ephemeral parents before it. -#}
{% macro _model_sql(node, merges) %}
  {% set ctes = dbt_odcs._memory().setdefault('ctes', {}) %}
  {% set sql = dbt_odcs._rendered(node, merges) %}
  {% set with_parents -%}
    with {% for name, parent in ctes.items() %}{{ name }} as (
    {{ parent }}
    ){{ ', ' if not loop.last }}{% endfor %}
    select * from (
    {{ sql }}
    ) as model_sql
  {%- endset %}
  {% do return(with_parents if ctes else sql) %}
{% endmacro %}


{% macro _rendered(node, merges=false) %}
  {% set before = {'this': this, 'model': model, 'ref': ref, 'var': var, 'is_incremental': is_incremental} %}
  {% do dbt_odcs._memory().setdefault('var', var) %}
  {% do context.update(
    this=dbt_odcs._table_of(node), model=node, ref=dbt_odcs._ref_by_graph, var=dbt_odcs._var_of_model,
    is_incremental=dbt_odcs._yes if merges else dbt_odcs._no,
  ) %}
  {% set code = modules.re.sub('(?<![\\w.])config\\.(meta_)?(?:get|require)\\(', "dbt_odcs._configured(model, '\\1', ", node.raw_code) %}
  {% set sql = render(code) %}
  {% do context.update(before) %}
  {% do return(sql) %}
{% endmacro %}


{#- `config.get()` for an operation, whose own knows no model and answers with the default. -#}
{% macro _configured(node, in_meta, name, default=none, validator=none) %}
  {% do return((node.config.meta if in_meta else node.config).get(name, default)) %}
{% endmacro %}


{#- `var()` for an operation of this package, which does not see the vars under the model's own package. -#}
{% macro _var_of_model(name) %}
  {% set var, default = dbt_odcs._memory().var, varargs | list + kwargs.values() | list %}
  {% set scoped = adapter.config.vars.to_dict().get(model.package_name) if not dbt_odcs._is_v2() %}
  {% if scoped is mapping and name in scoped and name not in adapter.config.cli_vars %}
    {% do return(render(scoped[name]) if scoped[name] is string else scoped[name]) %}
  {% elif not default and not var.has_var(name) %}
    {% do print(dbt_odcs._one_line(model.name ~ ' needs the var `' ~ name ~ '`.')) %}
  {% endif %}
  {% do return(var(name, *default)) %}
{% endmacro %}


{#- `ref()` for an operation, which dbt does not let read a private model. -#}
{% macro _ref_by_graph(first, second=none, v=none, version=none) %}
  {% set node = dbt_odcs._find_node(second or first, version if v is none else v) %}
  {% if node.config.materialized != 'ephemeral' %}{% do return(dbt_odcs._table_of(node)) %}{% endif %}
  {% set name = '__dbt__cte__' ~ node.alias %}
  {% set sql = dbt_odcs._rendered(node) %}
  {% do dbt_odcs._memory().setdefault('ctes', {}).setdefault(name, sql) %}
  {% do return(name) %}
{% endmacro %}
