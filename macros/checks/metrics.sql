{#- The standard's library metrics. -#}
{% macro _plan_row_count(scan, check, values) %}
  {% do return({'aggregates': ['count(*)'], 'judge': dbt_odcs._judge_row_count}) %}
{% endmacro %}


{% macro _judge_row_count(plan, values) %}
  {% set verdict = dbt_odcs._judge_number(plan.check, values[0] | int, 1) %}
  {% set found = 'the table has ' ~ verdict.shown ~ (' row' if verdict.shown == '1' else ' rows') %}
  {% do return(dict(verdict, unit='rows', message=found ~ verdict.message)) %}
{% endmacro %}


{% macro _plan_duplicates(scan, check, values) %}
  {% set key = dbt_odcs._key(scan, check, values) %}
  {% set plan = dbt_odcs._metric(scan, check, 'duplicate', key.is_repeated, key.surplus) %}
  {% do return(dict(plan, joined=key.joined, over=key.over if key.over != scan.rows else plan.over)) %}
{% endmacro %}


{% macro _plan_missing(scan, check, values) %}
  {% set warehouse, value = scan.warehouse, values[0] %}
  {% set nulls = dbt_odcs._required(warehouse, value, check) %}
  {% set word = 'null' if check.check == 'nullValues' else 'missing' %}
  {% if not check.missingValues %}
    {% do return(dbt_odcs._metric(scan, check, word, nulls.offends, nulls.total)) %}
  {% endif %}
  {% set is_marker = dbt_odcs._is_one_of(warehouse, value, check.missingValues, check.timezone) %}
  {% set offends = '(' ~ nulls.offends ~ ') or ' ~ dbt_odcs._in_any(warehouse, value, is_marker) %}
  {% do return(dbt_odcs._metric(scan, check, word, offends)) %}
{% endmacro %}


{% macro _plan_invalid(scan, check, values) %}
  {% set warehouse, value, format = scan.warehouse, values[0], check.get('format') %}
  {% set valid = [
    dbt_odcs._is_one_of(warehouse, value, check.validValues, check.timezone) if 'validValues' in check else '',
    dbt_odcs._has_pattern(warehouse, value, check.pattern, check.regex) if check.pattern else '',
    dbt_odcs._has_format(warehouse, value, format) if format else '',
  ] | reject('eq', '') | list %}
  {% if not valid %}
    {% do exceptions.raise_compiler_error('`invalidValues` needs `validValues`, `pattern` or `format`') %}
  {% elif none in valid %}
    {% do return(dbt_odcs._skipped(target.type ~ ' cannot run this pattern')) %}
  {% endif %}
  {% set is_text = value.type.family == 'text' and not format %}
  {% set form = 'not ({1})' if is_text else '{0} is not null and not coalesce({1}, false)' %}
  {% set fails = form.format(value.sql, valid | join(' and ')) %}
  {% set offends = dbt_odcs._in_any(warehouse, value, fails) if value.loops else fails %}
  {% do return(dbt_odcs._metric(scan, check, 'invalid', offends)) %}
{% endmacro %}


{#- The plan of a metric that counts the rows where `offends` is true, with the aggregate `total` if there is one. -#}
{% macro _metric(scan, check, word, offends, total=none) %}
  {% if check.unit and check.unit not in ('rows', 'percent') %}
    {% do exceptions.raise_compiler_error('`unit` is `rows` or `percent`, not `' ~ check.unit ~ '`') %}
  {% endif %}
  {% set operators = modules.re.findall('must\\w+', check | join(' ')) %}
  {% set allows_none = not operators
    or (operators in (['mustBe'], ['mustBeLessOrEqualTo']) and check[operators[0]] == 0)
    or (operators == ['mustBeLessThan'] and check.mustBeLessThan == 1 and check.unit != 'percent') %}
  {% do return({
    'aggregates': ['count(*)', total or scan.warehouse.count_where.format(offends)],
    'over': scan.shares if check.unit == 'percent' and not allows_none else scan.rows,
    'judge': dbt_odcs._judge_metric,
    'offends': offends,
    'can_hold': allows_none,
    'promise': '0' if allows_none and check.unit != 'percent' and operators in ([], ['mustBe']) else none,
    'word': word,
  }) %}
{% endmacro %}


{% macro _judge_metric(plan, values) %}
  {% set rows, count = values | map('int') %}
  {% set unit = plan.check.unit or 'rows' %}
  {% set verdict = dbt_odcs._judge_number(plan.check, count * 100, rows or 1, '%') if unit == 'percent'
    else dbt_odcs._judge_number(plan.check, count, 1) %}
  {% set found = dbt_odcs._row_rule_finding(plan, count) if plan.is_rule
    else plan.label ~ ' has ' ~ verdict.shown ~ ' ' ~ plan.word ~ (' value' if verdict.shown == '1' else ' values') %}
  {% set status = 'pass' if plan.scan.given.is_batch and not rows else verdict.status %}
  {% do return(dict(verdict, status=status, unit=unit, offenders=count, message=found ~ verdict.message)) %}
{% endmacro %}
