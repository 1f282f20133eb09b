{% macro _plan_key(scan, check, values) %}
  {% if values | selectattr('loops') | list %}
    {% do return(dbt_odcs._unchecked('the key is inside an array')) %}
  {% endif %}
  {% set key = dbt_odcs._key(scan, check, values) %}
  {% if check.check == 'primaryKey' %}
    {% set offends = key.is_repeated ~ ' or not (' ~ key.is_whole ~ ')' %}
    {% set plan = dbt_odcs._allows_no_bad_row('count(*) - ' ~ key.distinct, offends, 'is null or repeated',
      'a primary key') %}
  {% else %}
    {% set plan = dbt_odcs._allows_no_bad_row(key.surplus, key.is_repeated, 'is repeated', 'unique values') %}
  {% endif %}
  {% do return(dict(plan, over=key.over, joined=key.joined)) %}
{% endmacro %}


{#- Returns the SQL that counts a key's duplicates, and the SQL that finds them. A key with a null part is never a
    duplicate. -#}
{% macro _key(scan, check, values) %}
  {% set warehouse = scan.warehouse %}
  {% set parts = dbt_odcs._key_parts(warehouse, values) %}
  {% set is_whole = parts | join(' is not null and ') ~ ' is not null' %}
  {% if parts | length == 1 %}
    {% set key, present = parts[0], 'count(' ~ values[0].sql ~ ')' %}
  {% else %}
    {% set key = 'case when ' ~ is_whole ~ ' then ' ~ warehouse.tuple.format(parts | join(', ')) ~ ' end' %}
    {% set present = warehouse.count_where.format(is_whole) %}
  {% endif %}
  {% set is_constrained = warehouse.knows_unique_keys and not scan.given.new
    and dbt_odcs._is_constrained(scan, parts) %}
  {% set has_own_count = warehouse.distinct_integers and parts | length == 1 and values[0].type.family == 'integer'
    and dbt_odcs._is_cheap_to_reread(scan) %}
  {% set distinct = present if is_constrained
    else warehouse.distinct_integers.format(key, scan.rows) if has_own_count else 'count(distinct ' ~ key ~ ')' %}
  {% set over = dbt_odcs._with_old_keys(scan, check, values) if scan.given.new and scan.given.old else scan.rows %}
  {% set repeats = dbt_odcs._join_keys(check, parts, parts, over, 'having count(*) > 1') %}
  {% do return({
    'distinct': distinct, 'surplus': present ~ ' - ' ~ distinct, 'over': over,
    'is_whole': is_whole, 'is_repeated': repeats.found ~ ' is not null', 'joined': repeats.sql,
  }) %}
{% endmacro %}


{#- Whether the scanned rows are one stored table. A view, a source or a stage with old rows may be slow to read. -#}
{% macro _is_cheap_to_reread(scan) %}
  {% set is_stored = scan.subject.is_columnar
    or (scan.subject.node and scan.subject.node.config.materialized in ('table', 'incremental', 'seed')) %}
  {% do return(is_stored and scan.rows == scan.shares and not (scan.given.new and scan.given.old)) %}
{% endmacro %}


{% macro _key_parts(warehouse, values) %}
  {% set parts = [] %}
  {% for value in values %}
    {% do parts.append(warehouse.comparable.get(value.type.name or value.type.family, '{0}').format(value.sql)) %}
  {% endfor %}
  {% do return(parts) %}
{% endmacro %}


{#- The scanned rows, and those old rows outside them that share a key with a new one. -#}
{% macro _with_old_keys(scan, check, values) %}
  {% set rows, spec = scan.given, scan.spec %}
  {% set is_replaced = rows.replaced_by
    and not rows.replaced_by | reject('in', values | map(attribute='label') | map('lower') | list) | list %}
  {% if is_replaced or not (rows.is_batch or scan.recent) %}{% do return(scan.rows) %}{% endif %}

  {% set ours = dbt_odcs._key_parts(scan.warehouse, values) %}
  {% set collides -%}
    exists (
      select 1 from ({{ dbt_odcs._distinct_keys(ours, rows.new) }}) as odcs_arriving
      where {% for part in ours %}odcs_key_{{ loop.index }} = {{ part }}{{ ' and ' if not loop.last }}{% endfor %}
    )
  {%- endset %}
  {% set filtered = [spec.where, spec.filter] %}
  {% set outside = none if rows.is_batch else 'not (' ~ scan.recent ~ ')' %}
  {% set partitions = dbt_odcs._new_partitions(scan, values) %}
  {% do return(dbt_odcs._union(([scan.rows], []), (rows.old, filtered + [outside, partitions, collides]))) %}
{% endmacro %}


{% macro _distinct_keys(parts, source, having='') -%}
  select {% for part in parts %}{{ part }} as odcs_key_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
  from {{ source }}
  where {{ parts | join(' is not null and ') }} is not null
  group by {{ range(1, parts | length + 1) | join(', ') }} {{ having }}
{%- endmacro %}


{#- Returns a join that adds no rows, and the expression `found`, which is null where `ours` matches none of `theirs`.
    It is a join because every warehouse can hash one, and not all can run a subquery for each row of a select list. -#}
{% macro _join_keys(check, ours, theirs, source, having='') %}
  {% set alias = 'odcs_' ~ local_md5(check | string)[:8] %}
  {% set sql -%}
    left join ({{ dbt_odcs._distinct_keys(theirs, source, having) }}) as {{ alias }}
    on {% for part in ours %}{{ alias }}.odcs_key_{{ loop.index }} = {{ part }}{{ ' and ' if not loop.last }}
    {%- endfor %}
  {%- endset %}
  {% do return({'sql': sql, 'found': alias ~ '.odcs_key_1'}) %}
{% endmacro %}


{#- Whether the live table has a constraint that already keeps this key unique. -#}
{% macro _is_constrained(scan, parts) %}
  {% for columns in dbt_odcs._reading(dbt_odcs._unfiltered(scan.given.relation)).get('unique_keys', []) %}
    {% if not columns | reject('in', parts) | list %}{% do return(true) %}{% endif %}
  {% endfor %}
  {% do return(false) %}
{% endmacro %}
