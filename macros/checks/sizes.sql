{#- The length of a text, or the number of a container's items or properties. -#}
{% macro _size(warehouse, value, check) %}
  {% set limit = check.value %}
  {% set operator, breach, promise = {
    'minLength': ('>=', 'is too short', 'a length of at least {0}'),
    'maxLength': ('<=', 'is too long', 'a length of at most {0}'),
    'minItems': ('>=', 'has too few items', 'at least {0}'),
    'maxItems': ('<=', 'has too many items', 'at most {0}'),
    'dimensions': ('=', 'has the wrong number of dimensions', '{0} dimensions'),
    'minProperties': ('>=', 'has too few properties', 'at least {0}'),
    'maxProperties': ('<=', 'has too many properties', 'at most {0}'),
  }[check.check] %}
  {% set is_text = 'Length' in check.check %}
  {% set size = dbt_odcs._container_size(warehouse, value, check.check) if not is_text
    else warehouse.bytes.format(value.sql) if value.type.family == 'binary'
    else warehouse.length.format(dbt_odcs._as_text(warehouse, value)) %}
  {% set number = limit if limit is integer else dbt_odcs._number_sql(warehouse, *dbt_odcs._limit(limit)) %}
  {% do return({
    'holds': size and size ~ ' ' ~ operator ~ ' ' ~ number,
    'breach': breach, 'promise': promise | replace('{0}', limit | string), 'is_text': is_text,
  }) %}
{% endmacro %}
