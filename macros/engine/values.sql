{#- Returns the SQL and the live type of each column in some lists of columns. A column may be a path to a nested value,
    such as `[address, zip]` or `[lines, '[]', sku]`. `loops` are the collections along the path, and `parent` is true
    where the value's container is not null. -#}
{% macro _values(scan, lists, columns=none, alias=none) %}
  {% set warehouse, live, types = scan.warehouse, columns or scan.columns, dbt_odcs._cache().types %}
  {% set quote, names, found = warehouse.quote, live | list | reverse | list, [] %}
  {% set folded = dict(zip(names | map('lower'), names)) %}
  {% for listed in lists %}
    {% set values = [] %}
    {% for column in listed %}
      {% set label, first = (column, column) if column is string else (dbt_odcs._column_label(column), column[0]) %}
      {% set name = first if first in live else folded.get(first | lower) %}
      {% set value = {'label': label, 'problem': 'the column ' ~ first ~ ' is missing'} if name is none else {
        'sql': (alias ~ '.' if alias else '') ~ quote ~ name | replace(quote, quote * 2) ~ quote,
        'type': types.get(live[name]) or types.setdefault(live[name], dbt_odcs._parse_type(warehouse, live[name])),
        'name': name, 'label': label, 'loops': [], 'parent': none, 'problem': none,
      } %}
      {% do dbt_odcs._follow_path(warehouse, value, column[1:]) if column is not string and name is not none %}
      {% do values.append(value) %}
    {% endfor %}
    {% do found.append(values) %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}


{% macro _value(scan, column, columns=none, alias=none) %}
  {% do return(dbt_odcs._values(scan, [[column]], columns, alias)[0][0]) %}
{% endmacro %}


{% macro _follow_path(warehouse, value, steps) %}
  {% if steps[1:] and value.type.family == 'array' and warehouse.flat_arrays %}
    {% do value.update(sql=warehouse.json.of_native.format(value.sql), type={'family': 'json'}) %}
  {% endif %}
  {% for step in steps if not value.problem %}{% do dbt_odcs._step_into(warehouse, value, step) %}{% endfor %}
  {% if steps and value.type.family == 'json' %}
    {% do value.update(sql=warehouse.json.without_null.format(value.sql)) %}
  {% endif %}
{% endmacro %}


{% macro _step_into(warehouse, value, step) %}
  {% set holder = dbt_odcs._as_container(warehouse, value) %}
  {% set type, json = holder.type, warehouse.json %}
  {% set variable = 'odcs_item_' ~ (value.loops | length + 1) %}
  {% set collections = {
    'array': {'[]': (warehouse['items'], type.item)},
    'map': {'[key]': (warehouse.map_keys, type.key), '[value]': (warehouse.map_values, type.item)},
    'json': {'[]': (json['items'], type), '[key]': (json['keys'], {'family': 'text'}),
      '[value]': (json['values'], type)} if json else {},
  }.get(type.family, {}) %}
  {% set field = dbt_odcs._same_name(step, type.fields) if type.family == 'struct' else none %}
  {% if step in collections %}
    {% do value.loops.append((collections[step][0].format(holder.sql), variable)) %}
    {% do value.update(sql=warehouse.item.format(variable), type=collections[step][1], parent=none) %}
  {% elif field is not none %}
    {% set quoted = dbt_odcs._quoted(warehouse, field) %}
    {% do value.update(sql=warehouse.field.format(holder.sql, quoted), type=type.fields[field],
      parent=holder.sql ~ ' is not null') %}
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


{#- Returns a native container unchanged, and converts text and other types to JSON. -#}
{% macro _as_container(warehouse, value) %}
  {% set template = {'text': 'of_text', 'json': 'of_json', 'other': 'of_native'}.get(value.type.family) %}
  {% if not template or not warehouse.json or (value.type.family == 'json' and not value.type.text) %}
    {% do return(value) %}
  {% endif %}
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
  {% do return(dbt_odcs._literals(warehouse, [value])[0]) %}
{% endmacro %}


{#- Values as SQL strings. With `trims`, they lose their trailing spaces. -#}
{% macro _literals(warehouse, values, trims=false) %}
  {% set literals = [] %}
  {% for value in values %}
    {% set text = namespace(escaped=value | lower if value is boolean else value | string) %}
    {% for plain, escaped in warehouse.escapes %}
      {% set text.escaped = text.escaped.replace(plain, escaped) %}
    {% endfor %}
    {% do literals.append("'" ~ (text.escaped.rstrip(' ') if trims else text.escaped) ~ "'") %}
  {% endfor %}
  {% do return(literals) %}
{% endmacro %}


{% macro _column_list(names, alias=none) %}
  {% set warehouse, quoted = dbt_odcs._warehouse(), [] %}
  {% for name in names %}
    {% do quoted.append((alias ~ '.' if alias else '') ~ dbt_odcs._quoted(warehouse, name)) %}
  {% endfor %}
  {% do return(quoted | join(', ')) %}
{% endmacro %}


{#- Replaces re.fullmatch, which on dbt v2 returns no groups and tries only the first branch that matches. -#}
{% macro _full_match(pattern, text) %}
  {% do return(modules.re.match('(?s)(?:' ~ pattern ~ ')(?!.)', text)) %}
{% endmacro %}
