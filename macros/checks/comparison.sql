{#- The join of the staged rows with the published ones, for all of a spec's promises about change.
      joined         a left join that adds no row. Its `old_values` are by the column's label
      over           the staged rows with that join. Where rows can be deleted, it has those too
      new_rows       the staged rows that the promises cover
      deleted_rows   the published rows whose key disappears, or none if the build can delete no key -#}
{% macro _comparison(scan, key) %}
  {% set warehouse, rows, previous = scan.warehouse, scan.given, dbt_odcs._previous_rows(scan.given) %}
  {% if previous.problem or not previous.exists %}{% do return(dict(previous, old_values={})) %}{% endif %}
  {% set new_key, old_key = [], [] %}
  {% for name in key %}
    {% set new, old = dbt_odcs._value(scan, name), dbt_odcs._published_value(scan, previous, name) %}
    {% if new.problem or not old %}
      {% do return({'problem': new.problem or 'the published table has no column ' ~ name ~ ' to compare by '
        ~ '(if the key was renamed, let one build through with `odcs_accept`)'}) %}
    {% endif %}
    {% set pair = dbt_odcs._comparable_pair(warehouse, new, old, is_key=true) %}
    {% do new_key.append(pair[0]) %}
    {% do old_key.append(pair[1]) %}
  {% endfor %}

  {% set promised = '(' ~ ([scan.spec.where, scan.spec.filter] | select | join('\n) and (') or '1 = 1') ~ '\n)' %}
  {% set arrives = dbt_odcs._has_key_of(old_key, new_key, rows.new) %}
  {% set keeps_keys = rows.replaced_by and not key | map('lower') | reject('in', rows.replaced_by) | list %}
  {% set can_delete = previous.removed and not keeps_keys
    and scan.spec.checks | selectattr('check', 'eq', 'deletes') | list %}
  {% set all, removed = previous.all ~ ' as ' ~ previous.name, previous.removed ~ ' as ' ~ previous.name %}
  {% set source = all if not previous.is_partial
    else '(select * from ' ~ all ~ ' where ' ~ arrives
      ~ ('\nunion all\nselect * from ' ~ removed ~ ' where not ' ~ arrives if can_delete) ~ ') as ' ~ previous.name %}

  {% set alias, old_values, cells = 'odcs_' ~ local_md5(scan.spec.checks | string)[:8], {}, [] %}
  {% for check in scan.spec.checks if check.key and check.column %}
    {% set old = dbt_odcs._published_value(scan, previous, check.column) %}
    {% if old and old.label not in old_values %}
      {% do cells.append(old.sql ~ ' as odcs_old_' ~ loop.index) %}
      {% do old_values.update({old.label: dict(old, sql=alias ~ '.odcs_old_' ~ loop.index)}) %}
    {% endif %}
  {% endfor %}
  {% do cells.append('case when ' ~ promised ~ ' then 1 end as odcs_was_promised') if can_delete %}
  {% set join -%}
    join ({{ dbt_odcs._one_row_a_key(scan, old_key, cells, source, promised) }}) as {{ alias }}
    on {% for part in new_key %}{{ alias }}.odcs_key_{{ loop.index }} = {{ part }}{{ ' and ' if not loop.last }}
    {%- endfor %}
  {%- endset %}
  {% set marked = 'select *, 1 as odcs_is_new, case when ' ~ promised ~ ' then 1 end as odcs_is_promised from '
    ~ rows.new %}
  {% set gone = [promised, 'not ' ~ arrives, old_key | join(' is not null and ') ~ ' is not null'] %}
  {% do return({
    'alias': alias, 'old_values': old_values, 'unchanged': previous.unchanged, 'joined': 'left ' ~ join,
    'over': '(' ~ marked ~ ') as odcs_scanned ' ~ ('full ' if can_delete else 'left ') ~ join,
    'new_rows': dbt_odcs._union(([rows.new], [promised])),
    'deleted_rows': dbt_odcs._union(([removed], gone)) if can_delete else none,
  }) %}
{% endmacro %}


{#- Returns a column's value in the published rows, or none if the published table lacks the column. -#}
{% macro _published_value(scan, previous, column) %}
  {% set name = dbt_odcs._same_name(column if column is string else column[0], scan.columns) %}
  {% set stored = name and dbt_odcs._same_name(name, previous.columns) %}
  {% set value = dbt_odcs._value(scan, column, {name: previous.columns[stored]}) if stored else none %}
  {% do return(value if value and not value.problem else none) %}
{% endmacro %}


{#- Converts a new and an old value so that they can be compared, even if the column's type has changed. Text is
    compared without its collation, which could hide a change. -#}
{% macro _comparable_pair(warehouse, new, old, is_key=false) %}
  {% if new.type.family != old.type.family %}
    {% do return([dbt_odcs._as_key(warehouse, new, old), dbt_odcs._as_key(warehouse, old, new)]) %}
  {% elif new.type.family == 'text' and not is_key %}
    {% do return([dbt_odcs._as_text(warehouse, new), dbt_odcs._as_text(warehouse, old)]) %}
  {% endif %}
  {% do return(dbt_odcs._key_parts(warehouse, [new, old])) %}
{% endmacro %}


{#- Returns a condition that is true for a row whose columns `ours` equal the columns `theirs` of a row in `source`. -#}
{% macro _has_key_of(ours, theirs, source) -%}
  exists (
    select 1 from ({{ dbt_odcs._distinct_keys(theirs, source) }}) as odcs_arriving
    where {% for part in ours %}odcs_key_{{ loop.index }} = {{ part }}{{ ' and ' if not loop.last }}{% endfor %}
  )
{%- endmacro %}


{#- Selects the published rows with one row for each key. A key may be repeated there, and would double a new row in the
    join. Of those, it takes the row that the promises cover, such as the current one in a table of versions. -#}
{% macro _one_row_a_key(scan, key, cells, source, promised) -%}
  {%- set order = 'case when ' ~ promised ~ ' then 0 else 1 end' if scan.spec.where or scan.spec.filter else key[0] -%}
  {%- set is_unique = scan.warehouse.knows_unique_keys and dbt_odcs._is_constrained(scan, key) -%}
  select * from (
    select {% for part in key %}{{ part }} as odcs_key_{{ loop.index }}, {% endfor %}
      {%- for cell in cells %}{{ cell }}, {% endfor %}
      {{ 1 if is_unique else 'row_number() over (partition by ' ~ key | join(', ') ~ ' order by ' ~ order ~ ')' }}
      as odcs_copy
    from {{ source }}
    where {{ key | join(' is not null and ') }} is not null
  ) as odcs_keyed
  where odcs_copy = 1
{%- endmacro %}
