{#- Returns SQL for each row's quarter, 0 to 3, in each order in which rows may have arrived: by the first time column,
    and as stored. -#}
{% macro _arrival_orders(scan, columns, rows) %}
  {% set orders = [] %}
  {% for column in columns if column.kind in ('date', 'timestamp') and column.measured.get('nonzero', 0) >= 0.9 * rows
       and column.measured.low < column.measured.high and not orders %}
    {% set low, high = column.measured.low | int, column.measured.high | int %}
    {% do orders.append('floor((' ~ column.number ~ ' - ' ~ low ~ ') / ' ~ ((high - low) // 4 + 1) ~ ')') %}
  {% endfor %}
  {% if scan.warehouse.stored_order %}
    {% do orders.append('floor((' ~ scan.warehouse.stored_order ~ ' - 1) / ' ~ (rows // 4 + 1) ~ ')') %}
  {% endif %}
  {% set orders = (orders + ['0', '0'])[:2] %}
  {% do return('(select odcs_scanned.*, ' ~ orders[0] ~ ' as odcs_order_1, ' ~ orders[1] ~ ' as odcs_order_2 from '
    ~ scan.rows ~ ') as odcs_scanned') %}
{% endmacro %}


{#- By column, for each pair of quarters: the quarters, rows and nulls, and a number's lowest, highest and mean
    size. -#}
{% macro _profile_slices(scan, columns, ordered) %}
  {% set warehouse, slices = scan.warehouse, {} %}
  {% for batch in columns | batch(warehouse.max_aggregates // 4) %}
    {% set sql %}
      select odcs_order_1, odcs_order_2, count(*) as odcs_rows
      {%- for column in batch %},
        {{ warehouse.count_where.format(warehouse.is_null.format(column.value.sql)) }} as nulls_{{ loop.index }}
        {%- if column.number and column.kind in ('integer', 'fraction') %},
          min({{ column.number }}) as low_{{ loop.index }}, max({{ column.number }}) as high_{{ loop.index }},
          avg(abs({{ column.number }})) as size_{{ loop.index }}
        {%- endif %}
      {%- endfor %}
      from {{ ordered }}
      group by odcs_order_1, odcs_order_2
    {% endset %}
    {% for row in run_query(sql).rows %}
      {% set cells = dbt_odcs._floats(row) %}
      {% set next = namespace(at=3) %}
      {% for column in batch %}
        {% set width = 4 if column.number and column.kind in ('integer', 'fraction') else 1 %}
        {% do slices.setdefault(column.name, []).append(cells[:3] + cells[next.at:next.at + width]) %}
        {% set next.at = next.at + width %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {% do return(slices) %}
{% endmacro %}


{#- For the columns with few values: each value, its rows, and the first quarter that has it in each order. -#}
{% macro _profile_values(scan, columns, ordered) %}
  {% set names, texts, values = [], [], {} %}
  {% for column in columns if column.kind in ('text', 'integer') and column.number
      and column.measured.distinct in range(2, 21)
       and column.measured.high <= (40 if column.kind == 'text' else 10 ** 6) %}
    {% do names.append(column.name) %}
    {% do texts.append(dbt_odcs._as_text(scan.warehouse, column.value)) %}
  {% endfor %}
  {% set sql %}
    select odcs_column, odcs_value, count(*) as odcs_rows, min(odcs_order_1) as first_1, min(odcs_order_2) as first_2
    from ({{ dbt_odcs._stacked(texts, ordered, ', odcs_order_1, odcs_order_2') }}) as stacked
    where odcs_value is not null
    group by odcs_column, odcs_value
  {% endset %}
  {% for row in (run_query(sql).rows if names else []) %}
    {% do values.setdefault(names[row[0] | int], []).append([row[1] | string] + dbt_odcs._floats(row[2:])) %}
  {% endfor %}
  {% do return(values) %}
{% endmacro %}


{#- Profiles the time columns that still get new values: how many hours of the last 400 days have a row, and the longest
    gap. -#}
{% macro _profile_pauses(scan, columns) %}
  {% set names, hours, pauses, now = [], [], {}, scan.now.timestamp() | int %}
  {% for column in columns if column.kind in ('date', 'timestamp')
      and column.measured.get('high', 0) > now - 70 * 86400 %}
    {% do names.append(column.name) %}
    {% do hours.append('floor(' ~ column.number ~ ' / 3600)') %}
  {% endfor %}
  {% set sql %}
    select odcs_column, count(*) as hours, max(pause) as longest
    from (
      select odcs_column, odcs_value - lag(odcs_value) over (partition by odcs_column order by odcs_value) as pause
      from (
        select distinct odcs_column, odcs_value from ({{ dbt_odcs._stacked(hours, scan.rows) }}) as stacked
        where odcs_value > {{ now // 3600 - 400 * 24 }}
      ) as seen
    ) as paused
    group by odcs_column
  {% endset %}
  {% for row in (run_query(sql).rows if names else []) %}
    {% do pauses.update({names[row[0] | int]: dbt_odcs._floats(row[1:])}) %}
  {% endfor %}
  {% do return(pauses) %}
{% endmacro %}


{#- A row for each of the expressions, from one scan. -#}
{% macro _stacked(expressions, rows, beside='') %}
  select odcs_column,
    case odcs_column {% for sql in expressions %}when {{ loop.index0 }} then {{ sql }} {% endfor %}end
      as odcs_value{{ beside }}
  from {{ rows }}
  cross join (
    {% for sql in expressions %}select {{ loop.index0 }} as odcs_column{{ ' union all ' if not loop.last }}{% endfor %}
  ) as odcs_columns
{% endmacro %}


{% macro _floats(cells) %}
  {% set numbers = [] %}
  {% for cell in cells %}{% do numbers.append(none if cell is none else cell | float) %}{% endfor %}
  {% do return(numbers) %}
{% endmacro %}
