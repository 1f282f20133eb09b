{#- Pairs each old column with the new column or SQL that should equal it. The pair comes from `given`, or else from
    `in_version`, which the generator writes, or else from the column's name. -#}
{% macro _compared_pairs(old, new, given) %}
  {% set warehouse, pairs = dbt_odcs._warehouse(), [] %}
  {% for name in given if not dbt_odcs._same_name(name, old.columns) %}
    {% do dbt_odcs._raise_unknown(old.table ~ ' has no column', name, old.columns | list) %}
  {% endfor %}
  {% for name, type in old.columns.items() %}
    {% set described = old.node.columns.get(dbt_odcs._same_name(name, old.node.columns)) or {} %}
    {% set written = (dbt_odcs._column_facts(described).get('in_version') or {}).get(
      new.node.get('version') | string) %}
    {% set asked = given.get(dbt_odcs._same_name(name, given)) or written %}
    {% set target = dbt_odcs._decode(asked | string) if asked else name %}
    {% set column = dbt_odcs._same_name(target, new.columns) %}
    {% if column or asked %}
      {% set reads = [column] if column else [] %}
      {% for other in new.columns if not column and other | lower in target | lower %}
        {% do reads.append(other) %}
      {% endfor %}
      {% set value = dbt_odcs._quoted(warehouse, column) if column
        else 'cast(' ~ target ~ '\n as ' ~ (described.get('data_type') or type) ~ ')' %}
      {% set old_sql, new_sql = dbt_odcs._comparable(
        [(dbt_odcs._quoted(warehouse, name), type), (value, new.columns[column] if column else type)]) %}
      {% set alias = 'c' ~ loop.index %}
      {% do pairs.append({
        'name': name, 'label': name if target == name else name ~ ' -> ' ~ target, 'alias': alias, 'reads': reads,
        'old_sql': old_sql, 'new_sql': new_sql, 'side': 'o',
        'where': 'o.here = n.here and o.' ~ alias ~ ' is distinct from n.' ~ alias,
        'is_hidden': name in old.hidden or reads | select('in', new.hidden) | list or (new.hidden and not reads),
      }) %}
    {% endif %}
  {% endfor %}
  {% do return(pairs) %}
{% endmacro %}


{#- Converts two values so that they can be compared. Two numbers, or two plain values of one family, stay as they are.
    Any others are compared as text, because the error of a failed cast would print the value. -#}
{% macro _comparable(typed) %}
  {% set warehouse, values, texts = dbt_odcs._warehouse(), [], [] %}
  {% for sql, type in typed %}
    {% do values.append({'sql': sql, 'type': dbt_odcs._parse_type(warehouse, type)}) %}
  {% endfor %}
  {% set parts, families = dbt_odcs._key_parts(warehouse, values), values | map(attribute='type.family') | list %}
  {% set is_plain = families[0] == families[1]
    and families[0] not in ('array', 'map', 'struct', 'json', 'binary', 'other') %}
  {% if is_plain or not families | reject('in', ('integer', 'decimal', 'float')) | list %}
    {% do return(parts) %}
  {% endif %}
  {% for part, family in zip(parts, families) %}
    {% do texts.append(
      (warehouse.row_text.get(family) or warehouse.text_of.get(family, warehouse.text)).format(part)) %}
  {% endfor %}
  {% do return(texts) %}
{% endmacro %}


{% macro _compared_key(old, pairs, given) %}
  {% set names, keys, checks = pairs | map(attribute='name') | list, [], [] %}
  {% for spec in dbt_odcs._specs_of(old.node, old.columns, {}) %}
    {% do checks.extend(spec.checks | selectattr('check', 'eq', 'primaryKey') | list) %}
  {% endfor %}
  {% for part in given or (checks[0].columns if checks else []) %}
    {% set name = dbt_odcs._same_name(part, names)
      or dbt_odcs._raise_unknown('The two tables do not share the key column', part, names) %}
    {% do keys.append(pairs[names.index(name)]) %}
  {% endfor %}
  {% do return(keys
    or exceptions.raise_compiler_error(old.node.name ~ ' has no primary key. Name its columns with `key`.')) %}
{% endmacro %}
