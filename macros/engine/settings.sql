{#- Returns a setting's value. The var `odcs_settings` overrides `vars: dbt_odcs:`. In each, a value for the current
    target overrides the general one. -#}
{% macro _setting(name, default=none) %}
  {% set cache = dbt_odcs._cache() %}
  {% set settings = cache.get('settings') or cache.setdefault('settings', dbt_odcs._settings()) %}
  {#- On the platform, a node fails rather than run without its gate. The history setting only causes a warning, at the
      end of the run. #}
  {% if settings.is_unnamed and execute and name in settings.by_target and not name.startswith('history')
       and dbt_odcs._is_platform() %}
    {% do exceptions.raise_compiler_error(dbt_odcs._unnamed_target_text(settings)) %}
  {% endif %}
  {% set value = settings.chosen.get(name, default) %}
  {% if value is not string %}{% do return(value) %}{% endif %}
  {% set word = value | trim | lower %}
  {% do return({'true': true, 'false': false}.get(word, value if name.endswith('_schema') else word)) %}
{% endmacro %}


{#- The settings of this run.
      chosen       the value of each setting
      target       the name under `targets:` that applies
      names        all the names under `targets:`
      by_target    the settings that some target has a value for
      is_default   the target is called `default`, which is not among those names
      is_unnamed   the target is `default`, and nothing says which of those names applies -#}
{% macro _settings() %}
  {% set layers = [dbt_odcs._project_settings(), var('dbt_odcs', {}) or {}, var('odcs_settings', {}) or {}] %}
  {% set names, by_target, chosen = [], [], {} %}
  {% for layer in layers %}
    {% for name, own in (layer.get('targets') or {}).items() %}
      {% do names.append(name) if name not in names %}
      {% do by_target.extend(own or {}) %}
    {% endfor %}
  {% endfor %}
  {% set is_default = target.name == 'default' and names != [] and 'default' not in names %}
  {% set name = dbt_odcs._meant_target(names) if is_default else target.name %}
  {% for layer in layers %}
    {% for key, value in dict(layer, **((layer.get('targets') or {}).get(name) or {})).items() if value is not none %}
      {% do chosen.update({key: value}) %}
    {% endfor %}
  {% endfor %}
  {% do return({
    'chosen': chosen, 'target': name or target.name, 'names': names, 'by_target': by_target,
    'is_default': is_default, 'is_unnamed': name is none,
  }) %}
{% endmacro %}


{#- Returns the entry of `targets:` that applies to a target named `default`, which is the dbt platform's name for any
    target that a job does not name. It comes from the variable DBT_ODCS_TARGET, or else from the platform's type of
    environment. An environment that `targets:` does not list gets the general settings, unless it is `prod` or
    `staging` and an entry with another name may be meant for it. -#}
{% macro _meant_target(names) %}
  {% set given = env_var('DBT_ODCS_TARGET', '') %}
  {% if given %}{% do return(given if given in names else none) %}{% endif %}
  {% set kinds = ('dev', 'ci', 'staging', 'prod') %}
  {% set kind = env_var('DBT_CLOUD_INVOCATION_CONTEXT', '') or env_var('DBT_CLOUD_ENVIRONMENT_TYPE', '') %}
  {% set has_other_names = names | reject('in', kinds) | list %}
  {% set is_clear = kind in names or kind in ('dev', 'ci') or (kind in kinds and not has_other_names) %}
  {% do return(kind if is_clear else none) %}
{% endmacro %}


{% macro _unnamed_target_text(settings) %}
  {% do return(dbt_odcs._one_line(
    "This run's target is named `default`, so none of the settings under `targets:` (" ~ settings.names | join(', ')
    ~ ') apply. Set the environment variable DBT_ODCS_TARGET to one of those names, or give the target that name. '
    ~ 'If only the general settings should apply, add `default: {}` under `targets:`.')) %}
{% endmacro %}
