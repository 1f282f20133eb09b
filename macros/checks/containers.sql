{% macro _check_uniqueItems(warehouse, value, check) %}
  {% set items = dbt_odcs._items(warehouse, value) %}
  {% set comparable = warehouse.json.comparable_items if items and value.type.family != 'array' else none %}
  {% do return({
    'holds': items and 'not ' ~ warehouse.repeats.format((comparable or '{0}').format(items)),
    'breach': 'repeats an item',
    'promise': 'unique items',
  }) %}
{% endmacro %}


{#- The items of an array, native or JSON, as a collection. None for another type. -#}
{% macro _items(warehouse, value) %}
  {% set holder = dbt_odcs._as_container(warehouse, value) %}
  {% set template = {'array': warehouse.outer_items or warehouse['items'],
    'json': warehouse.json and warehouse.json['items']}.get(holder.type.family) %}
  {% do return(template.format(holder.sql) if template else none) %}
{% endmacro %}


{#- Its items or properties. A struct's properties are its fields that are not null. -#}
{% macro _container_size(warehouse, value, kind) %}
  {% set holder = dbt_odcs._as_container(warehouse, value) %}
  {% set family, of_object = holder.type.family, kind.endswith('Properties') %}
  {% if family == 'json' %}
    {% set json = warehouse.json %}
    {% set guard, parts = (json.is_object, json['keys']) if of_object else (json.is_array, json['items']) %}
    {% do return('case when ' ~ guard.format(holder.sql) ~ ' then ' ~ warehouse.count.format(parts.format(holder.sql))
      ~ ' end') %}
  {% elif family == 'struct' and of_object %}
    {% set present = [] %}
    {% for name in holder.type.fields %}
      {% set field = dict(holder, loops=[]) %}
      {% do dbt_odcs._step_into(warehouse, field, name) %}
      {% do present.append('case when ' ~ field.sql ~ ' is null then 0 else 1 end') %}
    {% endfor %}
    {% do return('(' ~ present | join(' + ') ~ ')') %}
  {% elif family == 'map' and of_object %}
    {% do return(warehouse.count.format(warehouse.map_keys.format(holder.sql))) %}
  {% endif %}
  {% do return(warehouse.array_size.format(holder.sql) if family == 'array' and not of_object else none) %}
{% endmacro %}
