{#- For `suggest`: profiles each table, in at most five scans. generator/dbt_odcs/suggest/profile.py reads the answer.
    For a `hidden` column, only counts leave the warehouse. -#}
{% macro _profiles(requests, deferred={}) %}
  {% set answers = [] %}
  {% for request in requests %}
    {% set node = dbt_odcs._node_at(request.place) %}
    {% set relation = dbt_odcs._built_table(node, deferred) or dbt_odcs._table_of(node) %}
    {% set now = modules.datetime.datetime.now(modules.pytz.utc) %}
    {% set scan = dbt_odcs._scan(none, dbt_odcs._table_rows(relation), {'filter': request.filter}, now) %}
    {% set columns = dbt_odcs._profiled_columns(scan, request.columns) %}
    {% set profile = dbt_odcs._profile_totals(scan, columns) %}
    {% if profile.rows >= request.fewest_rows %}
      {% set orders = dbt_odcs._arrival_orders(scan, columns, profile.rows) %}
      {% do profile.update(
        slices=dbt_odcs._profile_slices(scan, columns, orders),
        values=dbt_odcs._profile_values(scan, columns, orders),
        pauses=dbt_odcs._profile_pauses(scan, columns),
        **dbt_odcs._profile_keys(scan, columns, profile.rows, request.links, deferred)
      ) %}
    {% endif %}
    {% do answers.append(profile) %}
  {% endfor %}
  {% do dbt_odcs._answer(answers) %}
{% endmacro %}


{#- Describes the columns to profile. `number` is the SQL whose lowest and highest values are measured: a number, a
    text's length, or a plausible time in seconds. -#}
{% macro _profiled_columns(scan, wanted) %}
  {% set warehouse, datetime, columns = scan.warehouse, modules.datetime, [] %}
  {% for name, hidden in wanted.items() %}
    {% set value = dbt_odcs._value(scan, name) %}
    {% if not value.problem %}
      {% set family = 'integer' if value.type.scale == 0 else value.type.family %}
      {% set kind = {'decimal': 'fraction', 'float': 'fraction', 'timestamptz': 'timestamp'}.get(family, family) %}
      {% set column = {'name': name, 'value': value, 'kind': kind, 'hidden': hidden, 'number': none} %}
      {% if kind in ('integer', 'fraction') and not hidden %}
        {% do column.update(number='cast(' ~ value.sql ~ ' as ' ~ warehouse.double ~ ')') %}
      {% elif kind in ('date', 'timestamp') and not hidden %}
        {% set times = dbt_odcs._as_times(warehouse, value) %}
        {% set believable = dbt_odcs._compare_times(warehouse, times, '>=', datetime.datetime(1971, 1, 1)) ~ ' and '
          ~ dbt_odcs._compare_times(warehouse, times, '<=', scan.now + datetime.timedelta(days=1), none, true) %}
        {% do column.update(number=warehouse.epoch[family].format('case when ' ~ believable ~ ' then ' ~ times[0].sql
          ~ ' end')) %}
      {% elif kind == 'text' and not hidden %}
        {% do column.update(number=warehouse.length.format(value.sql)) %}
      {% endif %}
      {% do columns.append(column) %}
    {% endif %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}


{#- Measures each column, and stores the result in its key `measured`. -#}
{% macro _profile_totals(scan, columns) %}
  {% set warehouse, aggregates = scan.warehouse, ['count(*)'] %}
  {% for column in columns %}
    {% set value, number = column.value, column.number %}
    {% set wanted = {'nulls': warehouse.count_where.format(warehouse.is_null.format(value.sql))} %}
    {% if column.kind in ('integer', 'text', 'uuid', 'date', 'timestamp') %}
      {% do wanted.update(distinct='count(distinct ' ~ value.sql ~ ')') %}
    {% endif %}
    {% if number %}
      {% do wanted.update(low='min(' ~ number ~ ')', high='max(' ~ number ~ ')',
        nonzero=warehouse.count_where.format(number ~ ' <> 0')) %}
    {% endif %}
    {% for format in ('email', 'uuid', 'uri', 'ipv4') if column.kind == 'text' %}
      {% set is_address = ' and ' ~ value.sql ~ " like '%://%'" if format == 'uri' else '' %}
      {% do wanted.update({format: warehouse.count_where.format(dbt_odcs._has_format(warehouse, value, format)
        ~ is_address)}) %}
    {% endfor %}
    {% do column.update(wanted=wanted, measured={'kind': column.kind}) %}
    {% do aggregates.extend(wanted.values()) %}
  {% endfor %}

  {% set found, by_name = dbt_odcs._aggregate(scan, aggregates, scan.rows), {} %}
  {% for column in columns %}
    {% for key, sql in column.wanted.items() if found[sql] is not none %}
      {% do column.measured.update({key: found[sql] | float if key in ('low', 'high') else found[sql] | int}) %}
    {% endfor %}
    {% do by_name.update({column.name: column.measured}) %}
  {% endfor %}
  {% do return({'rows': found['count(*)'] | int, 'now': scan.now.timestamp(), 'columns': by_name}) %}
{% endmacro %}


{#- One scan counts the distinct pairs of the first columns, and the rows that each likely parent lacks. -#}
{% macro _profile_keys(scan, columns, rows, links, deferred) %}
  {% set warehouse, parts, pairs, orphans, joins, reaches = scan.warehouse, [], [], [], [], [] %}
  {% for column in columns if not column.measured.nulls and column.measured.get('distinct', 0) > 1
      and column.measured.distinct < rows %}
    {% do parts.append((column.name, warehouse.text.format('odcs_scanned.' ~ column.value.sql))) %}
  {% endfor %}
  {% for first in parts[:4] %}
    {% for second in parts[loop.index:4] %}
      {% do pairs.append([first[0], second[0], 'count(distinct ' ~ dbt.concat([first[1], "'|'", second[1]]) ~ ')']) %}
    {% endfor %}
  {% endfor %}

  {% for link in links %}
    {% set parent = dbt_odcs._built_table(dbt_odcs._node_at(link.place), deferred) %}
    {% set alias = 'odcs_parent_' ~ loop.index %}
    {% set own = dbt_odcs._value(scan, link.column, alias='odcs_scanned') %}
    {% set key = dbt_odcs._value(scan, link.key, dbt_odcs._live_columns(parent)) if parent and dbt_odcs._exists(parent)
      else {'problem': true} %}
    {% if not (own.problem or key.problem) and own.type.family == key.type.family %}
      {% do joins.append(' left join (select distinct ' ~ key.sql ~ ' as odcs_key from ' ~ parent ~ ') as ' ~ alias
        ~ ' on ' ~ alias ~ '.odcs_key = ' ~ own.sql) %}
      {% do orphans.append([loop.index0,
        warehouse.count_where.format(own.sql ~ ' is not null and ' ~ alias ~ '.odcs_key is null')]) %}
      {% set is_counter = own.type.family == 'integer' or own.type.scale == 0 %}
      {% do reaches.append(dbt_odcs._reach(scan, own.sql, parent, key.sql) if is_counter else 1) %}
    {% endif %}
  {% endfor %}

  {% set found = dbt_odcs._aggregate(scan, (pairs + orphans) | map('last') | list, scan.rows ~ joins | join)
    if pairs or orphans %}
  {% for entry in pairs + orphans %}{% do entry.append(found[entry.pop()] | int) %}{% endfor %}
  {% for entry in orphans %}{% do entry.append(reaches[loop.index0]) %}{% endfor %}
  {% do return({'pairs': pairs, 'orphans': orphans}) %}
{% endmacro %}


{#- The share of a parent's keys that lie between the column's lowest and highest value. -#}
{% macro _reach(scan, column, parent, key) %}
  {% set sql %}
    select count(*) as all_keys, {{ scan.warehouse.count_where.format('odcs_key between low and high') }} as in_range
    from (select {{ key }} as odcs_key from {{ parent }}) as odcs_parent
    cross join (select min({{ column }}) as low, max({{ column }}) as high from {{ scan.rows }}) as odcs_range
  {% endset %}
  {% set all_keys, in_range = dbt_odcs._floats(run_query(sql).rows[0]) %}
  {% do return(in_range / all_keys if all_keys else 0) %}
{% endmacro %}
