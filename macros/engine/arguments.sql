{#- A test's arguments, validated and decoded. dbt 1.9 passes them as the one keyword `arguments`. -#}
{% macro _arguments(test_name, given, known) %}
  {% set supported_format = 1 %}
  {% set arguments = dict(given, **(given.get('arguments') or {})) %}
  {% do arguments.pop('arguments', none) %}
  {% do arguments.pop('model', none) %}
  {% set contract = arguments.setdefault('contract', {}) %}
  {% set unknown = arguments | reject('in', known + ['contract']) | list %}
  {% do dbt_odcs._refuse_format(contract, supported_format) if contract.get('format', 1) | int > supported_format %}
  {% do exceptions.raise_compiler_error(
    'dbt_odcs.' ~ test_name ~ ' has no argument `' ~ unknown[0] ~ '`. It takes: ' ~ known | join(', ')) if unknown %}
  {% do arguments.setdefault('column', arguments.column_name.strip('"`')) if arguments.column_name %}
  {% set whole = arguments | string %}
  {% do return(dbt_odcs._decode(arguments) if 'odcs-json:' in whole or '${' in whole else arguments) %}
{% endmacro %}


{% macro _refuse_format(contract, supported) %}
  {% do exceptions.raise_compiler_error(
    'This YAML has format ' ~ contract.get('format') ~ ', and the installed dbt_odcs package reads format ' ~ supported
    ~ '. Install the version of dbt_odcs that `dbt-odcs --version` prints (' ~ contract.get('needs', 'a newer one')
    ~ ' or later): update packages.yml and run `dbt deps`.') %}
{% endmacro %}


{#- Undoes the encoding that hides text from dbt's Jinja, and reads each `${VAR}`. -#}
{% macro _decode(value) %}
  {% if value is string %}
    {% set text = fromjson(value[10:]) if value.startswith('odcs-json:') else value %}
    {% set pieces = modules.re.split('[$][{]([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?[}]', text) %}
    {% set decoded = [pieces[0]] %}
    {% for name, default, rest in pieces[1:] | batch(3) %}
      {% do decoded.extend([env_var(name) if default is none else env_var(name, default) or default, rest]) %}
    {% endfor %}
    {% do return(decoded | join) %}
  {% elif value.render is defined or value is not iterable %}
    {% do return(value) %}
  {% elif value is mapping %}
    {% set decoded = {} %}
    {% for key, item in value.items() %}{% do decoded.update({key: dbt_odcs._decode(item)}) %}{% endfor %}
    {% do return(decoded) %}
  {% endif %}
  {% set decoded = [] %}
  {% for item in value %}{% do decoded.append(dbt_odcs._decode(item)) %}{% endfor %}
  {% do return(decoded) %}
{% endmacro %}
