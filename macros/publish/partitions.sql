{#- If the key includes the table's partition column, returns a condition that limits the search for duplicates to the
    partitions with new rows. Warehouses prune only by constants, so a query first finds the range. A range of times
    gets a day's margin, to allow for any time zone. -#}
{% macro _new_partitions(scan, key) %}
  {% set config = scan.subject.node.config %}
  {% set given = config.get('partition_by') or config.get('cluster_by') or config.get('event_time') or [] %}
  {% set names = ([given.field] if given is mapping else [given] if given is string else given) | map('lower') | list %}
  {% for value in key if value.label | lower in names and value.type.family in ('integer', 'date', 'timestamp',
      'timestamptz') %}
    {% set is_number = value.type.family == 'integer' %}
    {% set ends = [] %}
    {% for end in ['min', 'max'] %}
      {% set found = end ~ '(' ~ value.sql ~ ')' %}
      {% do ends.append(scan.warehouse.text.format(found if is_number else 'cast(' ~ found ~ ' as date)') ~ ' as odcs_'
        ~ end) %}
    {% endfor %}
    {% set low, high = run_query('select ' ~ ends | join(', ') ~ ' from ' ~ scan.given.new).rows[0] | map('string')
      | list %}
    {% set shape = '-?[0-9]+' if is_number else '[12][0-9]{3}-[0-9]{2}-[0-9]{2}' %}
    {% if not (modules.re.fullmatch(shape, low) and modules.re.fullmatch(shape, high)) %}
      {% do return(none) %}
    {% elif is_number %}
      {% do return(value.sql ~ ' between ' ~ low ~ ' and ' ~ high) %}
    {% endif %}
    {% set days = [] %}
    {% for text, margin in [(low, -1), (high, 2)] %}
      {% set day = modules.datetime.date(text[:4] | int, text[5:7] | int, text[8:] | int)
        + modules.datetime.timedelta(days=margin) %}
      {% do days.append("cast('" ~ day.isoformat() ~ "' as " ~ value.type.text ~ ')') %}
    {% endfor %}
    {% do return(value.sql ~ ' between ' ~ days | join(' and ')) %}
  {% endfor %}
  {% do return(none) %}
{% endmacro %}
