{% macro _plan_relationship(scan, check, values) %}
  {% set join = dbt_odcs._key_join(scan, check) %}
  {% if join.problem %}{% do return(dbt_odcs._unchecked(join.problem)) %}{% endif %}
  {% set has_key = join.ours | join(' is not null and ') ~ ' is not null' %}
  {% set orphans -%}
    {{ scan.rows }}
    where {{ has_key }}
      and not exists (select 1 from {{ join.table }} as other where {{ join.equal | join(' and ') }})
  {%- endset %}
  {% set targets = dbt_odcs._join_keys(check, join.ours, join.theirs, join.table ~ ' as other') %}
  {% set offends = has_key ~ ' and ' ~ targets.found ~ ' is null' %}
  {% set promise = 'a match in ' ~ join.name ~ '.' ~ join.labels | join(',') %}
  {% set plan = dbt_odcs._allows_no_bad_row('count(*)', offends, 'has no match', promise) %}
  {% do return(dict(plan, over=orphans, joined=targets.sql)) %}
{% endmacro %}


{% macro _plan_arrived(scan, check, values) %}
  {% set join = dbt_odcs._key_join(scan, check) %}
  {% if join.problem %}{% do return(dbt_odcs._unchecked(join.problem)) %}{% endif %}
  {% set sent = [] %}
  {% for part in join.theirs %}{% do sent.append('sent.odcs_key_' ~ loop.index) %}{% endfor %}
  {% set arrived = dbt_odcs._join_keys(check, sent, join.ours, scan.table) %}
  {% set pairs = '(' ~ dbt_odcs._distinct_keys(join.theirs, join.table ~ ' as other') ~ ') as sent ' ~ arrived.sql %}
  {% do return({
    'aggregates': ['count(*)', 'count(' ~ arrived.found ~ ')'],
    'over': pairs,
    'judge': dbt_odcs._judge_arrived,
    'missing_keys': 'select sent.* from ' ~ pairs ~ ' where ' ~ arrived.found ~ ' is null',
    'other': join.name,
    'service_level': true,
  }) %}
{% endmacro %}


{% macro _judge_arrived(plan, values) %}
  {% set sent, arrived = values | map('int') %}
  {% set verdict = dbt_odcs._judge_percent(plan.check, arrived if sent else 1, sent or 1) %}
  {% set found = verdict.shown ~ ' of the keys in ' ~ plan.other ~ ' have arrived in ' ~ plan.label %}
  {% do return(dict(verdict, offenders=sent - arrived, message=found ~ verdict.message)) %}
{% endmacro %}


{#- Describes the join of this table's key with the key of `check.to`, which defaults to this same table. -#}
{% macro _key_join(scan, check) %}
  {% set given = scan.given %}
  {% set named = dbt_odcs._unfiltered(check.to or given.relation) %}
  {% set other_columns = dbt_odcs._live_columns(named) if check.to else scan.columns %}
  {% set other = dbt_odcs._whole(named) if check.to or not given.new else given.whole %}
  {% set ours, theirs = check.columns or [check.column], check.to_columns or check.columns or [check.column] %}
  {% if ours | length != theirs | length %}
    {% do exceptions.raise_compiler_error('Both sides need as many key columns') %}
  {% endif %}
  {% set join = {'table': other, 'name': named.split('.')[-1].strip('"`'), 'ours': [], 'theirs': [], 'equal': [],
    'labels': []} %}
  {% for our_column, their_column in zip(ours, theirs) %}
    {% set our = dbt_odcs._value(scan, our_column, scan.columns, 'odcs_scanned') %}
    {% set their = dbt_odcs._value(scan, their_column, other_columns, 'other') %}
    {% if their.problem %}{% do return({'problem': 'in ' ~ join.name ~ ', ' ~ their.problem}) %}{% endif %}
    {% set pair = [dbt_odcs._as_key(scan.warehouse, our, their), dbt_odcs._as_key(scan.warehouse, their, our)] %}
    {% do join.ours.append(pair[0]) %}
    {% do join.theirs.append(pair[1]) %}
    {% do join.equal.append(pair | join(' = ')) %}
    {% do join.labels.append(their.label) %}
  {% endfor %}
  {% do return(join) %}
{% endmacro %}


{#- Converts a value so that it can be compared with `other`. A time without a zone is read as UTC. -#}
{% macro _as_key(warehouse, value, other) %}
  {% set families = [value.type.family, other.type.family] %}
  {% if not families | reject('in', ('integer', 'decimal', 'float')) | list
      or (families[0] == families[1] and families[0] not in ('json', 'other')) %}
    {% do return(value.sql) %}
  {% elif not families | reject('in', warehouse.epoch) | list %}
    {% do return(warehouse.epoch[value.type.family].format(value.sql)) %}
  {% endif %}
  {% set text = dbt_odcs._as_text(warehouse, value) %}
  {% do return('lower(' ~ text ~ ')' if 'uuid' in families else text) %}
{% endmacro %}
