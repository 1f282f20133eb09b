{% macro _drift_results(subject, relation, arguments) %}
  {% set node, live = subject.node, dbt_odcs._live_columns(relation) %}
  {% set pairs = dbt_odcs._paired_columns(node, live, arguments.columns) %}
  {% set known, extras = pairs | map(attribute='live_name') | list, [] %}
  {% set added_by_dbt = dbt_odcs._snapshot_columns(node) %}
  {% for name in live if name not in known and name | lower not in added_by_dbt %}{% do extras.append(name) %}{% endfor %}
  {% set findings = [] %}

  {% for pair in pairs %}
    {% set found = ' is missing' if pair.live_name is none else ' has the type ' ~ pair.live_type | lower %}
    {% set promise = 'a column of type ' ~ pair.type if pair.type and pair.live_name is none else pair.type or 'that column' %}
    {% do findings.append({
      'clause': pair.name ~ '.column', 'check': 'column', 'column': pair.name, 'status': 'pass' if pair.fits else 'fail',
      'limit': pair.type, 'message': pair.name ~ found ~ ', the contract promises ' ~ promise,
    }) %}
  {% endfor %}
  {% for name in extras or [none] if not (name and arguments.allow_extra_columns) %}
    {% do findings.append({
      'clause': 'extra', 'check': 'extra', 'column': name, 'status': 'fail' if name else 'pass',
      'message': name ~ ' is an extra column, the contract does not have it',
    }) %}
  {% endfor %}
  {% if arguments.enforced %}
    {% do findings.append({
      'clause': 'enforced', 'check': 'enforced', 'column': none,
      'status': 'pass' if (node.config.get('contract') or {}).get('enforced') else 'fail',
      'message': 'contract.enforced is switched off, the contract promises an enforced model',
    }) %}
  {% endif %}
  {% if arguments.end_date %}{% do findings.append(dbt_odcs._end_date_finding(arguments.end_date)) %}{% endif %}

  {% set results = [] %}
  {% for finding in findings %}{% do results.append(dbt_odcs._record(subject, finding)) %}{% endfor %}
  {% do return(results) %}
{% endmacro %}


{% macro _snapshot_columns(node) %}
  {% set renamed, names = node.config.get('snapshot_meta_column_names') or {}, [] %}
  {% for name in ('dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to', 'dbt_is_deleted') if node.resource_type == 'snapshot' %}
    {% do names.append((renamed.get(name) or name) | lower) %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}


{% macro _end_date_finding(end_date) %}
  {% set end = dbt_odcs._moment(end_date) or exceptions.raise_compiler_error('`end_date` must be an ISO date') %}
  {% set over = modules.datetime.datetime.now(modules.pytz.utc) > (end if end.tzinfo else modules.pytz.utc.localize(end)) %}
  {% do return({
    'clause': 'end_date', 'check': 'end_date', 'column': none, 'status': 'warn' if over else 'pass', 'limit': end.date() | string,
    'message': 'this version is still built, the contract ended it on ' ~ end.date() ~ '; set its status to retired',
  }) %}
{% endmacro %}
