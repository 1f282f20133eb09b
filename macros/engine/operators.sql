{#- Compares `numerator / denominator` exactly with the limit of each of a check's operators. With no operator, the
    value must be 0. Each operator has its wording, and the signs of `measured - limit` that it accepts. -#}
{% macro _judge_number(check, numerator, denominator, sign='') %}
  {% set operators = {
    'mustBe': ('{0}', [0]),
    'mustNotBe': ('anything but {0}', [-1, 1]),
    'mustBeGreaterThan': ('more than {0}', [1]),
    'mustBeGreaterOrEqualTo': ('at least {0}', [0, 1]),
    'mustBeLessThan': ('less than {0}', [-1]),
    'mustBeLessOrEqualTo': ('at most {0}', [-1, 0]),
    'mustBeBetween': ('between {0} and {1}', none),
    'mustNotBeBetween': ('not between {0} and {1}', none),
  } %}
  {% set promises, outcomes, bounds, notes = [], [], [], [] %}
  {% for name, written in check.items() | selectattr(0, 'in', operators) | list or [('mustBe', 0)] %}
    {% set wording, accepted = operators[name] %}
    {% set limits, sides = [written] if accepted else dbt_odcs._two_limits(name, written), [] %}
    {% for limit in limits %}
      {% set digits, scale = (limit, 0) if limit is integer else dbt_odcs._limit(limit) %}
      {% set difference = numerator * 10 ** scale - digits * denominator %}
      {% do sides.append((difference > 0) - (difference < 0)) %}
      {% do bounds.append(digits / 10 ** scale) %}
    {% endfor %}
    {% do outcomes.append(sides[0] in accepted if accepted else dbt_odcs._range_holds(check, name, sides, notes)) %}
    {% do promises.append(wording.format(limits[0] | lower ~ sign, limits[-1] | lower ~ sign)) %}
  {% endfor %}
  {% set measured, promise = numerator if denominator == 1 else numerator / denominator, promises | join(' and ') %}
  {% do return({
    'status': 'fail' if false in outcomes else 'pass', 'measured': measured, 'limit': promise,
    'limit_value': bounds[-1],
    'shown': (dbt_odcs._display(measured, bounds) if false in outcomes else measured) ~ sign,
    'message': ', the contract promises ' ~ promise ~ notes | join,
  }) %}
{% endmacro %}


{% macro _two_limits(operator, limits) %}
  {% if limits is string or limits is not iterable or limits | length != 2 %}
    {% do exceptions.raise_compiler_error('`' ~ operator ~ '` takes a list of two numbers') %}
  {% endif %}
  {% do return(limits) %}
{% endmacro %}


{#- Whether `mustBeBetween` or `mustNotBeBetween` holds. If it fails only because of a bound, `notes` gets a hint. -#}
{% macro _range_holds(check, operator, sides, notes) %}
  {% set inclusive = check.get('includes_bounds', dbt_odcs._setting('between_includes_bounds', false)) %}
  {% set holds = (sides == [1, -1] or (true if inclusive and 0 in sides else false)) == (operator == 'mustBeBetween') %}
  {% if not holds and not inclusive and 0 in sides %}
    {% do notes.append(', which excludes its bounds; the setting between_includes_bounds includes them') %}
  {% endif %}
  {% do return(holds) %}
{% endmacro %}
