{#- A setting. The var `odcs_settings` comes first, then `vars: dbt_odcs:`. In each, the target's own value wins. -#}
{% macro _setting(name, default=none) %}
  {% set cache = dbt_odcs._cache() %}
  {% set settings = cache.get('settings') or cache.setdefault('settings', dbt_odcs._settings()) %}
  {#- On the platform, a node stops rather than run without its gate. History is only warned of, at the end. #}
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
      chosen       each one's value
      target       the name under `targets:` that applies
      names        all the names there
      by_target    the settings that some target has a value for
      is_default   the target is called `default`, which is not among those names
      is_unnamed   and nothing says which of them it stands for -#}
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


{#- The dbt platform names every target `default`, unless a job sets a name. So the variable DBT_ODCS_TARGET, or else
    the platform's kind of environment, says which settings apply. A kind that `targets:` does not list gets the general
    settings, unless it is a deployment that some other name there may stand for. -#}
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
