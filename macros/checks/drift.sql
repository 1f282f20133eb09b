{#- The result records of contract_drift: one for each promised column, and those about the table. -#}
{% macro _drift_results(subject, relation, arguments) %}
  {% set node, live, findings = subject.node, dbt_odcs._live_columns(relation), [] %}
  {% set names = arguments.columns or node.columns %}
  {% set fields = dbt_odcs._listed_fields(live, names) if '.' in names | join else {'types': {}, 'holders': []} %}
  {% set pairs = dbt_odcs._paired_columns(node, dict(live, **fields.types), arguments.columns) %}
  {% for pair in pairs %}
    {% do findings.append({
      'clause': pair.name ~ '.column', 'check': 'column', 'column': pair.name, 'status': 'pass', 'limit': pair.type,
    }) %}
    {% do findings[-1].update(dbt_odcs._column_breach(node, pair)) if not pair.fits %}
  {% endfor %}

  {% set extras = live | reject('in', pairs | map(attribute='live_name') | list + fields.holders) | list %}
  {% do findings.extend(dbt_odcs._extra_findings(node, extras, arguments.allow_extra_columns) if extras
    else [{'clause': 'extra', 'check': 'extra', 'status': 'pass'}]) %}
  {% do findings.append({
    'clause': 'enforced', 'check': 'enforced',
    'status': 'pass' if (node.config.get('contract') or {}).get('enforced') else 'fail',
    'message': 'contract.enforced is switched off, the contract promises an enforced model',
  }) if arguments.enforced %}
  {% do findings.append(dbt_odcs._end_date_finding(arguments.end_date)) if arguments.end_date %}
  {% do return(dbt_odcs._records(subject, findings)) %}
{% endmacro %}


{% macro _column_breach(node, pair) %}
  {% if dbt_odcs._digits_fit(node, pair) %}{% do return({}) %}{% endif %}
  {% set is_missing = pair.live_name is none %}
  {% set found = ' is missing' if is_missing else ' has the type ' ~ pair.live_type | lower %}
  {% set promise = 'a column of type ' ~ pair.type if pair.type and is_missing else pair.type or 'that column' %}
  {% do return({'status': 'fail', 'message': pair.name ~ found ~ ', the contract promises ' ~ promise}) %}
{% endmacro %}


{#- The columns that dbt adds to a snapshot are not extra. -#}
{% macro _extra_findings(node, names, are_allowed) %}
  {% set added_by_dbt, extras, findings = dbt_odcs._snapshot_columns(node), [], [] %}
  {% for name in names if name | lower not in added_by_dbt %}{% do extras.append(name) %}{% endfor %}
  {% for name in extras or [none] if not (name and are_allowed) %}
    {% do findings.append({
      'clause': 'extra', 'check': 'extra', 'column': name, 'status': 'fail' if name else 'pass',
      'message': name ~ ' is an extra column, the contract does not have it',
    }) %}
  {% endfor %}
  {% do return(findings) %}
{% endmacro %}


{% macro _snapshot_columns(node) %}
  {% set renamed, names = node.config.get('snapshot_meta_column_names') or {}, [] %}
  {% for name in ('dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to', 'dbt_is_deleted')
      if node.resource_type == 'snapshot' %}
    {% do names.append((renamed.get(name) or name) | lower) %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}


{#- The live types of the struct fields that the YAML lists as `address.zip`, and the columns that hold them. -#}
{% macro _listed_fields(live, names) %}
  {% set warehouse, found = dbt_odcs._warehouse(), {'types': {}, 'holders': []} %}
  {% for name in names if '.' in name and not dbt_odcs._same_name(name, live) %}
    {% set holder = dbt_odcs._same_name(name.split('.')[0], live) %}
    {% set part = namespace(type=dbt_odcs._parse_type(warehouse, live[holder]) if holder else {}) %}
    {% for step in name.split('.')[1:] %}
      {% set fields = (part.type.get('item') or part.type).get('fields') or {} %}
      {% set part.type = fields.get(dbt_odcs._same_name(step, fields) or '', {}) %}
    {% endfor %}
    {% do found.types.update({name: part.type.text} if part.type else {}) %}
    {% do found.holders.append(holder) %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}


{#- Whether a decimal keeps the promise, on a warehouse where its SQL decides its precision. It may have fewer digits
    than promised, or more if it also has a `range` check. -#}
{% macro _digits_fit(node, pair) %}
  {% set warehouse = dbt_odcs._warehouse() %}
  {% if not (warehouse.keeps_selected_digits and pair.live_type and pair.type) %}{% do return(false) %}{% endif %}
  {% set found = dbt_odcs._parse_type(warehouse, pair.live_type) %}
  {% set wanted = dbt_odcs._parse_type(warehouse, dbt_odcs._canonical([pair.type])[pair.type]) %}
  {% if not (found.family == 'decimal' and wanted.family == 'decimal' and found.range and wanted.range
      and found.scale <= wanted.scale) %}
    {% do return(false) %}
  {% endif %}
  {% set ranges = [] %}
  {% for test in dbt_odcs._tests_of(node) if test.test_metadata.name == 'quality' %}
    {% set checks = dbt_odcs._quality_spec(test.test_metadata.kwargs).checks %}
    {% do ranges.extend(checks | selectattr('check', 'eq', 'range')) %}
  {% endfor %}
  {% do return(found.sizes[0] - found.scale <= wanted.sizes[0] - wanted.scale
    or pair.name in ranges | map(attribute='column') | list) %}
{% endmacro %}


{% macro _end_date_finding(end_date) %}
  {% set end = dbt_odcs._moment(end_date) or exceptions.raise_compiler_error('`end_date` must be an ISO date') %}
  {% set utc = modules.pytz.utc %}
  {#- dbt v2 cannot compare a time that has an offset with one that has a zone. #}
  {% set last = end.astimezone(utc) if end.tzinfo is not none else utc.localize(end) %}
  {% set over = modules.datetime.datetime.now(utc) > last %}
  {% do return({
    'clause': 'end_date', 'check': 'end_date', 'status': 'warn' if over else 'pass', 'limit': end.date() | string,
    'message': 'this version is still built, the contract ended it on ' ~ end.date() ~ '; set its status to retired',
  }) %}
{% endmacro %}
