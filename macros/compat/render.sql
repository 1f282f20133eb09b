{#- Renders a model's SQL inside an operation, with the model's own `this`, `ref`, `var` and `is_incremental`. On
    dbt-core, the macros that the model calls see these too. On v2, only the model's own text does. -#}
{% macro _rendered(node, merges=false) %}
  {% set reads_config = '(?<![\\w.])config\\.(meta_)?(?:get|require)\\(' %}
  {% set code = modules.re.sub(reads_config, "dbt_odcs._configured(model, '\\1', ", node.raw_code) %}
  {% set code = modules.re.sub('(?<![\\w.\'"])flags\\.WHICH\\b', "'build'", code) %}
  {% if dbt_odcs._is_v2() %}
    {% do return(render(dbt_odcs._model_names(node, merges) | trim ~ code)) %}
  {% endif %}
  {% set before = {'this': this, 'model': model, 'ref': ref, 'var': var, 'is_incremental': is_incremental} %}
  {% do before.update(flags=flags) %}
  {% do dbt_odcs._cache().setdefault('var', var) %}
  {% do context.update(
    this=dbt_odcs._table_of(node), model=node, ref=dbt_odcs._ref_by_graph, var=dbt_odcs._var_of_model,
    is_incremental=dbt_odcs._is_merging if merges else dbt_odcs._is_not_merging, flags=dbt_odcs._flags_of_build(),
  ) %}
  {% set sql = render(code) %}
  {% do context.update(before) %}
  {% do return(sql) %}
{% endmacro %}


{#- Jinja that sets those names for the text after it. -#}
{% macro _model_names(node, merges) %}
  {% set assignments = [
    'model = graph.nodes[' ~ tojson(node.unique_id) ~ ']',
    'this = dbt_odcs._table_of(model)',
    'ref = dbt_odcs._ref_by_graph',
    'is_incremental = dbt_odcs.' ~ ('_is_merging' if merges else '_is_not_merging'),
  ] %}
  {% for assignment in assignments %}{{ '{' ~ '% set ' ~ assignment ~ ' %' ~ '}' }}{% endfor %}
{% endmacro %}


{% macro _is_merging() %}{% do return(true) %}{% endmacro %}
{% macro _is_not_merging() %}{% do return(false) %}{% endmacro %}


{#- Replaces `config.get()` inside an operation, where dbt's own version knows no model and always returns the
    default. -#}
{% macro _configured(node, in_meta, name, default=none, validator=none) %}
  {% do return((node.config.meta if in_meta else node.config).get(name, default)) %}
{% endmacro %}


{#- `var()` for an operation of this package, which does not see the vars under the model's own package. -#}
{% macro _var_of_model(name) %}
  {% set var, default = dbt_odcs._cache().var, varargs | list + kwargs.values() | list %}
  {% set scoped = adapter.config.vars.to_dict().get(model.package_name) %}
  {% if scoped is mapping and name in scoped and name not in adapter.config.cli_vars %}
    {% do return(render(scoped[name]) if scoped[name] is string else scoped[name]) %}
  {% elif not default and not var.has_var(name) %}
    {% do print(dbt_odcs._one_line(model.name ~ ' needs the var `' ~ name ~ '`.')) %}
  {% endif %}
  {% do return(var(name, *default)) %}
{% endmacro %}


{#- Returns the `flags` of a build. SQL and macros can check which command is running, and might select other columns
    under an operation. -#}
{% macro _flags_of_build() %}
  {% set values = {} %}
  {% for name, value in invocation_args_dict.items() %}{% do values.update({name | upper: value}) %}{% endfor %}
  {% do values.update(WHICH='build', FULL_REFRESH=false, EMPTY=false, STORE_FAILURES=false) %}
  {% do return(values) %}
{% endmacro %}


{#- On dbt v2, a macro that the SQL calls still sees the operation's own flags. -#}
{% macro _macros_see_a_build() %}
  {% do return(not dbt_odcs._is_v2()) %}
{% endmacro %}
