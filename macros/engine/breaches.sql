{#- Returns the lines to print for the breaches in these results, errors first, each with its next step. -#}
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


{% macro _show_rows_command(subject, result, more_arguments={}) %}
  {% set node = subject.node %}
  {% set is_latest = node.get('version') | string == node.get('latest_version') | string %}
  {% set arguments = dict({'model': subject.name, 'clause': result.clause}, **more_arguments) %}
  {% set pairs = [] %}
  {% for name, value in (arguments if is_latest else dict(arguments, version=node.version)).items() %}
    {% do pairs.append(name ~ ': ' ~ dbt_odcs._as_argument(value)) %}
  {% endfor %}
  {% set on_target = ' --target ' ~ dbt_odcs._one_line(target.name) if dbt_odcs._given_target() %}
  {% do return("dbt run-operation dbt_odcs.show_rows --args '{" ~ pairs | join(', ') ~ "}'" ~ on_target) %}
{% endmacro %}


{#- Formats a value as YAML that is safe inside a shell's single quotes, in a SQL comment and in a CI log. -#}
{% macro _as_argument(value) %}
  {% if value is not string %}{% do return(tojson(value)) %}{% endif %}
  {% set is_keyword = value | lower in ('true', 'false', 'null', 'yes', 'no', 'on', 'off') %}
  {% if modules.re.fullmatch('[A-Za-z_][A-Za-z0-9_.]*', value) and not is_keyword %}
    {% do return(value) %}
  {% endif %}
  {% set escapes, characters = {'"': '\\x22', "'": '\\x27', ';': '\\x3b', '#': '\\x23'}, [] %}
  {% for character in value %}
    {% set is_shown = character > '\u00a0' and character not in '\u2028\u2029' %}
    {% do characters.append(escapes.get(character) or (character if is_shown else tojson(character)[1:-1])) %}
  {% endfor %}
  {% do return('"' ~ characters | join ~ '"') %}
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


{#- Puts text on one line, and removes what a terminal or a CI runner would take for a command. -#}
{% macro _one_line(text) %}
  {% do return(modules.re.sub('[\x00-\x1f\x7f-\x9f\u2028\u2029]+', ' ', text)
    | replace('##[', '## [') | replace('##vso[', '## vso[')) %}
{% endmacro %}


{% macro _safe_lines(lines) %}
  {% set safe = [] %}
  {% for line in lines %}{% do safe.append(dbt_odcs._one_line(line)) %}{% endfor %}
  {% do return(safe | join('\n')) %}
{% endmacro %}
