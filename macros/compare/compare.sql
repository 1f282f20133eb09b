{#- dbt run-operation dbt_odcs.compare --args '{model: orders, old_schema: analytics}'
    Counts the rows that were added, removed or changed, by key. Fails on a difference that `allow` does not name. -#}
{% macro compare(model, version=none, old_version=none, old_database=none, old_schema=none, old_table=none,
  key=[], columns={}, allow=[], limit=3) %}
  {% if columns is not mapping %}
    {% do exceptions.raise_compiler_error(
      '`columns` maps old columns to new ones, as in columns: {status: order_status}') %}
  {% endif %}
  {% set new_node = dbt_odcs._find_node(model | string, version) %}
  {% set old_node = new_node if old_version is none else dbt_odcs._find_node(model | string, old_version) %}
  {% set new_table, own = dbt_odcs._table_of(new_node), dbt_odcs._table_of(old_node) %}
  {% set old_place = own.replace_path(
    database=old_database or own.database, schema=old_schema or own.schema,
    identifier=old_table or own.identifier) %}
  {% if old_place | string == new_table | string %}
    {% do exceptions.raise_compiler_error(
      'Both sides are ' ~ new_table ~ '. Name the other with old_version, old_database, old_schema or old_table.') %}
  {% endif %}
  {% set old, new = dbt_odcs._compared_side(old_node, old_place), dbt_odcs._compared_side(new_node, new_table) %}
  {% set pairs = dbt_odcs._compared_pairs(old, new, columns) %}
  {% set keys = dbt_odcs._compared_key(old, pairs, [key] if key is string else key) %}
  {% set values = pairs | reject('in', keys) | list %}

  {% set joined -%}
    from (select 1 as here{% for pair in pairs %}, {{ pair.old_sql }} as {{ pair.alias }}{% endfor %}
      from {{ dbt_odcs._whole(old.table) }} as odcs_rows) as o
    full join (select 1 as here{% for pair in pairs %}, {{ pair.new_sql }} as {{ pair.alias }}{% endfor %}
      from {{ dbt_odcs._whole(new.table) }} as odcs_rows) as n
    on {% for part in keys %}o.{{ part.alias }} = n.{{ part.alias }}{{ ' and ' if not loop.last }}{% endfor %}
  {%- endset %}
  {% set differences = [
    {'name': 'added', 'label': 'added', 'where': 'o.here is null', 'side': 'n'},
    {'name': 'removed', 'label': 'removed', 'where': 'n.here is null', 'side': 'o'},
  ] + values %}
  {% set counting -%}
    select count(o.here + n.here) as in_both
      {%- for each in differences %},
      {{ dbt_odcs._warehouse().count_where.format(each.where) }} as n{{ loop.index }}{% endfor %}
    {{ joined }}
  {%- endset %}
  {% do dbt_odcs._require_unique(old, keys, 'old_sql') %}
  {% do dbt_odcs._require_unique(new, keys, 'new_sql') %}
  {% set counts = run_query(counting).rows[0] | map('int') | list %}

  {% set lines = ['From ' ~ old.table ~ ' to ' ~ new.table ~ ', by ' ~ keys | map(attribute='label') | join(', ')
    ~ ': ' ~ counts[0] ~ ' row(s) in both'] %}
  {% set refused = [] %}
  {% for each, count in zip(differences, counts[1:]) if count %}
    {% set is_allowed = dbt_odcs._same_name(each.name, [allow] if allow is string else allow) %}
    {% do refused.append(each.name) if not is_allowed %}
    {% do lines.append(each.label ~ ': ' ~ count ~ ' row(s)' ~ (' changed' if each.alias)
      ~ (', allowed' if is_allowed)) %}
    {% do lines.extend(dbt_odcs._examples_of(each, keys, joined, limit | int)) %}
  {% endfor %}
  {% set read = [] %}
  {% for pair in pairs %}{% do read.extend(pair.reads) %}{% endfor %}
  {% for side, paired in ((old, pairs | map(attribute='name') | list), (new, read)) %}
    {% set alone = side.columns | reject('in', paired) | join(', ') %}
    {% do lines.append('Not compared, as only ' ~ side.table ~ ' has it: ' ~ alone) if alone %}
  {% endfor %}
  {% if old_place | string == own | string
    and new_node.unique_id in (old_node.get('depends_on') or {}).get('nodes', []) %}
    {% do lines.append('The old version is built from the new one, so a wrong `expression` is on both sides. '
      ~ 'Give old_schema to check it against production.') %}
  {% endif %}
  {% do print(dbt_odcs._safe_lines(lines
    + ([] if refused or not counts[0] else ['No other difference' if counts[1:] | sum else 'No difference']))) %}
  {% if refused or not counts[0] %}
    {% do exceptions.raise_compiler_error(
      dbt_odcs._one_line('No row is in both tables, so no value was compared.' if not counts[0]
      else 'The tables differ. If that is meant, add to the arguments: allow: ' ~ tojson(refused))) %}
  {% endif %}
{% endmacro %}


{% macro _compared_side(node, table) %}
  {% set columns = dbt_odcs._live_columns(table) %}
  {% do return({'node': node, 'table': table, 'columns': columns,
    'hidden': dbt_odcs._sensitive_columns(node, columns)}) %}
{% endmacro %}


{#- Fails unless the key is unique and not null. A repeated key would multiply rows in the join, and a null would match
    nothing. -#}
{% macro _require_unique(side, keys, sql) %}
  {% set parts = keys | map(attribute=sql) | list %}
  {% set distinct = dbt_odcs._distinct_keys(parts, dbt_odcs._whole(side.table) ~ ' as odcs_rows') %}
  {% set query -%}
    select count(*) - (select count(*) from ({{ distinct }}) as odcs_keys) as surplus
    from {{ dbt_odcs._whole(side.table) }} as odcs_rows
  {%- endset %}
  {% set surplus = run_query(query).rows[0][0] | int %}
  {% if surplus %}
    {% do exceptions.raise_compiler_error('The key is null or repeated in ' ~ surplus ~ ' row(s) of ' ~ side.table
      ~ '. Give a `key` that is unique on both sides.') %}
  {% endif %}
{% endmacro %}


{#- Returns example rows of a difference. It never selects a sensitive value, so that no log can contain one. -#}
{% macro _examples_of(difference, keys, joined, limit) %}
  {% set cells, lines = [], [] %}
  {% for side, pairs in ((difference.side, keys), ('o', [difference]), ('n', [difference])) %}
    {% for pair in pairs if pair.alias %}
      {% do cells.append("'***'" if pair.is_hidden else side ~ '.' ~ pair.alias) %}
    {% endfor %}
  {% endfor %}
  {% if limit < 1 or not cells | reject('eq', "'***'") | list %}{% do return([]) %}{% endif %}
  {% set query -%}
    select {% for cell in cells %}{{ cell }} as e{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
    {{ joined }}
    where {{ difference.where }}
    order by 1
    limit {{ limit }}
  {%- endset %}
  {% for row in run_query(query).rows %}
    {% set texts = [] %}
    {% for cell in row %}{% do texts.append('null' if cell is none else cell | string) %}{% endfor %}
    {% do lines.append('  | ' ~ texts[:keys | length] | join(', ')
      ~ (' | ' ~ texts[-2:] | join(' -> ') if difference.alias)) %}
  {% endfor %}
  {% do return(lines) %}
{% endmacro %}
