{#- The SQL and live type of a column, or of a path into one: `[address, zip]`, `[lines, '[]', sku]`.
    `loops` are the collections on the way; `parent` is true where what holds the value is there. -#}
{% macro _value(scan, column, columns=none, alias=none) %}
  {% set warehouse, live = scan.warehouse, columns or scan.columns %}
  {% set path = [column] if column is string else column %}
  {% set label = column if column is string else dbt_odcs._column_label(column) %}
  {% set name = path[0] if path[0] in live else dbt_odcs._same_name(path[0], live) %}
  {% if name is none %}{% do return({'label': label, 'problem': 'the column ' ~ path[0] ~ ' is missing'}) %}{% endif %}
  {% set types = dbt_odcs._memory().types %}
  {% set type = types.get(live[name]) or types.setdefault(live[name], dbt_odcs._parse_type(warehouse, live[name])) %}
  {% set value = {
    'sql': (alias ~ '.' if alias else '') ~ dbt_odcs._quoted(warehouse, name),
    'name': name, 'type': type, 'label': label, 'loops': [], 'parent': none, 'problem': none,
  } %}
  {% if path | length > 2 and type.family == 'array' and warehouse.flat_arrays %}
    {% do value.update(sql=warehouse.json.of_native.format(value.sql), type={'family': 'json'}) %}
  {% endif %}
  {% for step in path[1:] if not value.problem %}{% do dbt_odcs._step_into(warehouse, value, step) %}{% endfor %}
  {% if path | length > 1 and value.type.family == 'json' %}
    {% do value.update(sql=warehouse.json.without_null.format(value.sql)) %}
  {% endif %}
  {% if columns is none %}{% do scan.known.update({column | string: value}) %}{% endif %}
  {% do return(value) %}
{% endmacro %}


{% macro _step_into(warehouse, value, step) %}
  {% set holder = dbt_odcs._as_container(warehouse, value) %}
  {% set type, json = holder.type, warehouse.json %}
  {% set variable = 'odcs_item_' ~ (value.loops | length + 1) %}
  {% set collections = {
    'array': {'[]': (warehouse['items'], type.item)},
    'map': {'[key]': (warehouse.map_keys, type.key), '[value]': (warehouse.map_values, type.item)},
    'json': {'[]': (json['items'], type), '[key]': (json['keys'], {'family': 'text'}), '[value]': (json['values'], type)} if json else {},
  }.get(type.family, {}) %}
  {% set field = dbt_odcs._same_name(step, type.fields) if type.family == 'struct' else none %}
  {% if step in collections %}
    {% do value.loops.append((collections[step][0].format(holder.sql), variable)) %}
    {% do value.update(sql=warehouse.item.format(variable), type=collections[step][1], parent=none) %}
  {% elif field is not none %}
    {% set quoted = dbt_odcs._quoted(warehouse, field) %}
    {% do value.update(sql=warehouse.field.format(holder.sql, quoted), type=type.fields[field], parent=holder.sql ~ ' is not null') %}
  {% elif type.family == 'map' and step != '[]' %}
    {% set sql = warehouse.map_value.format(holder.sql, dbt_odcs._literal(warehouse, step)) %}
    {% do value.update(sql=sql, type=type.item, parent=holder.sql ~ ' is not null') %}
  {% elif type.family == 'json' %}
    {% set sql = json.field.format(holder.sql, dbt_odcs._literal(warehouse, dbt_odcs._json_key(step))) %}
    {% do value.update(sql=sql, type=type, parent=json.is_object.format(holder.sql)) %}
  {% else %}
    {% do value.update(problem='the type in the warehouse has no ' ~ value.label) %}
  {% endif %}
{% endmacro %}


{#- A native container as it is; text and other types as JSON. -#}
{% macro _as_container(warehouse, value) %}
  {% set template = {'text': 'of_text', 'json': 'of_json', 'other': 'of_native'}.get(value.type.family) %}
  {% if not template or not warehouse.json or (value.type.family == 'json' and not value.type.text) %}{% do return(value) %}{% endif %}
  {% do return({'sql': warehouse.json[template].format(value.sql), 'type': {'family': 'json'}}) %}
{% endmacro %}


{% macro _as_text(warehouse, value) %}
  {% set is_json = value.type.family == 'json' and warehouse.json %}
  {% do return(warehouse.json.text.format(dbt_odcs._as_container(warehouse, value).sql) if is_json
    else warehouse.text_of.get(value.type.family, warehouse.text).format(value.sql)) %}
{% endmacro %}


{#- True for a row in which `condition` is true of the value, or of any of its items. -#}
{% macro _in_any(warehouse, value, condition) %}
  {% set wrapped = namespace(sql=condition) %}
  {% for collection, variable in value.loops | reverse %}
    {% set wrapped.sql = warehouse.any.format(collection, variable, wrapped.sql) %}
  {% endfor %}
  {% do return(wrapped.sql) %}
{% endmacro %}


{% macro _same_name(name, names) %}
  {% if name in names %}{% do return(name) %}{% endif %}
  {% for other in names if other | lower == name | lower %}{% do return(other) %}{% endfor %}
  {% do return(none) %}
{% endmacro %}


{% macro _column_label(column) %}
  {% set parts = [] %}
  {% for step in ([column] if column is string else column) %}
    {% do parts.append(step if loop.first or step in ('[]', '[key]', '[value]') else '.' ~ step) %}
  {% endfor %}
  {% do return(parts | join) %}
{% endmacro %}


{% macro _quoted(warehouse, name) %}
  {% do return(warehouse.quote ~ name | replace(warehouse.quote, warehouse.quote * 2) ~ warehouse.quote) %}
{% endmacro %}


{% macro _literal(warehouse, value) %}
  {% set text = namespace(escaped=value | lower if value is boolean else value | string) %}
  {% for character, escaped in warehouse.escapes %}{% set text.escaped = text.escaped.replace(character, escaped) %}{% endfor %}
  {% do return("'" ~ text.escaped ~ "'") %}
{% endmacro %}


{% macro _column_list(names, alias=none) %}
  {% set warehouse, quoted = dbt_odcs._warehouse(), [] %}
  {% for name in names %}{% do quoted.append((alias ~ '.' if alias else '') ~ dbt_odcs._quoted(warehouse, name)) %}{% endfor %}
  {% do return(quoted | join(', ')) %}
{% endmacro %}


{#- re.fullmatch, which on dbt v2 gives no groups and tries only the first branch that matches. -#}
{% macro _full_match(pattern, text) %}
  {% do return(modules.re.match('(?s)(?:' ~ pattern ~ ')(?!.)', text)) %}
{% endmacro %}
