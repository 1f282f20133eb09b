{#- The lines that tell a person of these results' breaches, errors first, each with its next step. -#}
{% macro _breach_lines(subject, results, more_arguments={}) %}
  {% set lines = [] %}
  {% for result in dbt_odcs._breaches(results) %}
    {% do lines.append(dbt_odcs._breach_line(subject, result)) %}
    {% if result.shows_rows %}
      {% do lines.append('  See the rows: ' ~ dbt_odcs._show_rows_command(subject, result, more_arguments)) %}
    {% endif %}
    {% do lines.extend(dbt_odcs._support_lines(subject.node) if loop.last else []) %}
  {% endfor %}
  {% do return(lines) %}
{% endmacro %}


{% macro _breaches(results) %}
  {% do return(results | selectattr('status', 'in', ('fail', 'warn')) | sort(attribute='status')) %}
{% endmacro %}


{% macro _breach_line(subject, result) %}
  {% set period = 'until ' ~ result.tolerated_until if result.tolerated_until else 'for this run' %}
  {% set notes = [
    result.clause,
    'warning' if result.status == 'warn',
    result.scope,
    'tolerated ' ~ period ~ ': ' ~ result.tolerated if result.tolerated,
  ] | select | join('; ') %}
  {% set title = [subject.name, subject.version] | select | join(' ') %}
  {% set owner = ' (owner: ' ~ subject.owner ~ ')' if subject.owner %}
  {% do return(dbt_odcs._one_line(title ~ ': ' ~ result.message ~ owner ~ ' [' ~ notes ~ ']')) %}
{% endmacro %}


{#- Any name that is not plain is JSON with no `'`, so that it is text to the shell and to YAML. -#}
{% macro _show_rows_command(subject, result, more_arguments) %}
  {% set node = subject.node %}
  {% set arguments = dict({'model': subject.name, 'clause': result.clause}, **more_arguments) %}
  {% set is_latest = node.get('version') | string == node.get('latest_version') | string %}
  {% set pairs = [] %}
  {% for name, value in (arguments if is_latest else dict(arguments, version=node.version)).items() %}
    {% set is_plain = modules.re.fullmatch('(?i)(?!(true|false|null|yes|no|on|off)$)[a-z_][a-z0-9_.]*', value | string) %}
    {% do pairs.append(name ~ ': ' ~ (value if is_plain else tojson(value) | replace("'", '\\u0027'))) %}
  {% endfor %}
  {% set command = "dbt run-operation dbt_odcs.show_rows --args '{" ~ pairs | join(', ') ~ "}'" %}
  {% do return(dbt_odcs._one_line(command ~ (' --target ' ~ target.name if invocation_args_dict.get('target')))) %}
{% endmacro %}


{% macro _support_lines(node) %}
  {% set channels = (node.config.get('meta') or node.get('meta') or {}).get('support') %}
  {% set lines = [] %}
  {% for channel in (channels if channels is sequence else []) if channel is mapping %}
    {% set parts = [channel.channel, channel.url or channel.tool] | select | join(', ') %}
    {% do lines.append('  Ask for help: ' ~ dbt_odcs._one_line(parts)) %}
  {% endfor %}
  {% do return(lines) %}
{% endmacro %}


{#- Text that neither a terminal nor a CI runner takes for a command. -#}
{% macro _one_line(text) %}
  {% do return(modules.re.sub('[\x00-\x1f\x7f-\x9f\u2028\u2029]+', ' ', text) | replace('##[', '## [') | replace('##vso[', '## vso[')) %}
{% endmacro %}
