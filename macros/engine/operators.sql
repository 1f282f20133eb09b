{#- Each operator's wording, and the signs of `measured - limit` that it accepts. -#}
{% macro _operators() %}
  {% do return({
    'mustBe': ('{0}', [0]),
    'mustNotBe': ('anything but {0}', [-1, 1]),
    'mustBeGreaterThan': ('more than {0}', [1]),
    'mustBeGreaterOrEqualTo': ('at least {0}', [0, 1]),
    'mustBeLessThan': ('less than {0}', [-1]),
    'mustBeLessOrEqualTo': ('at most {0}', [-1, 0]),
    'mustBeBetween': ('between {0} and {1}', none),
    'mustNotBeBetween': ('not between {0} and {1}', none),
  }) %}
{% endmacro %}


{% macro _operators_of(check, default=0) %}
  {% do return(check.items() | selectattr(0, 'in', dbt_odcs._operators()) | list or [('mustBe', default)]) %}
{% endmacro %}


{#- Holds `numerator / denominator` against every operator of a check, exactly. -#}
{% macro _judge_number(check, numerator, denominator, sign='') %}
  {% set promises, broken, bounds, notes = [], [], [], [] %}
  {% for name, written in dbt_odcs._operators_of(check) %}
    {% set wording, accepted = dbt_odcs._operators()[name] %}
    {% set limits, sides = [written] if accepted else written, [] %}
    {% if limits is string or limits is not iterable or limits | length != (1 if accepted else 2) %}
      {% do exceptions.raise_compiler_error('`' ~ name ~ '` takes a list of two numbers') %}
    {% endif %}
    {% for limit in limits %}
      {% set digits, scale = (limit, 0) if limit is integer else dbt_odcs._limit(limit) %}
      {% set difference = numerator * 10 ** scale - digits * denominator %}
      {% do sides.append((difference > 0) - (difference < 0)) %}
      {% do bounds.append(digits / 10 ** scale) %}
    {% endfor %}
    {% if accepted %}
      {% set holds = sides[0] in accepted %}
    {% else %}
      {% set inclusive = check.get('includes_bounds', dbt_odcs._setting('between_includes_bounds', false)) %}
      {% set holds = (sides == [1, -1] or (inclusive and 0 in sides)) == (name == 'mustBeBetween') %}
      {% if not holds and not inclusive and 0 in sides %}
        {% do notes.append(', which excludes its bounds; the setting between_includes_bounds includes them') %}
      {% endif %}
    {% endif %}
    {% do promises.append(wording.format(limits[0] | lower ~ sign, limits[-1] | lower ~ sign)) %}
    {% if not holds %}{% do broken.append(name) %}{% endif %}
  {% endfor %}
  {% set measured = numerator if denominator == 1 else numerator / denominator %}
  {% do return({
    'status': 'fail' if broken else 'pass', 'measured': measured, 'limit': promises | join(' and '), 'limit_value': bounds[-1],
    'shown': (dbt_odcs._display(measured, bounds) if broken else measured) ~ sign,
    'message': ', the contract promises ' ~ promises | join(' and ') ~ notes | join,
  }) %}
{% endmacro %}
