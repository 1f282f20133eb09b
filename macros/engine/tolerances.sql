{#- A failing record, as a warning if an operator's tolerance covers it, or else with why it does not. -#}
{% macro _tolerate(subject, record) %}
  {% set refusals = [] %}
  {% for tolerance in dbt_odcs._tolerances(subject.node) if tolerance.clause == record.clause %}
    {% set most = tolerance.get('max_rows') %}
    {% if tolerance.lapse %}
      {% do refusals.append(tolerance.lapse) %}
    {% elif most is not none and record.offenders is none %}
      {% do refusals.append('has max_rows, and this clause counts no rows') %}
    {% elif most is not none and record.offenders > most | int %}
      {% do refusals.append('covers at most ' ~ most ~ (' row' if most == 1 else ' rows')) %}
    {% else %}
      {% do return(dict(record, status='warn', tolerated=tolerance.reason | string, tolerated_until=tolerance.until)) %}
    {% endif %}
  {% endfor %}
  {% do return(dict(record, message=record.message ~ '; its tolerance ' ~ refusals[-1]) if refusals else record) %}
{% endmacro %}


{#- The tolerances that name a node. `lapse` says why one is not in force. -#}
{% macro _tolerances(node) %}
  {% set today = modules.datetime.datetime.now(modules.pytz.utc).date().isoformat() %}
  {% set found = [] %}
  {% for given in dbt_odcs._setting('tolerances', []) if given.model in dbt_odcs._names_of(node) %}
    {% set last_day = (given.expires | string)[:10] %}
    {% set is_whole = given.reason and modules.re.fullmatch('[0-9]{4}-[0-9]{2}-[0-9]{2}', last_day) %}
    {% set lapse = 'needs `reason` and `expires`' if not is_whole else 'expired on ' ~ last_day if last_day < today %}
    {% do found.append(dict(given, until=last_day, lapse=lapse)) %}
  {% endfor %}
  {% for given in dbt_odcs._accepted() if given.model in dbt_odcs._names_of(node) %}
    {% do found.append(dict(given, until=none)) %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}


{% macro _names_of(node) %}
  {% set name = node.source_name ~ '.' ~ node.name if node.resource_type == 'source' else node.name %}
  {% do return([name] + ([name ~ '.v' ~ node.version] if node.get('version') is not none else [])) %}
{% endmacro %}


{#- The var `odcs_accept`. No generator has seen it, so its names are checked here. -#}
{% macro _accepted() %}
  {% set given = var('odcs_accept', none) or [] %}
  {% set entries = [given] if given is mapping or given is string else given %}
  {% for entry in entries %}
    {% set keys = entry | reject('eq', 'max_rows') | sort if entry is mapping %}
    {% if keys != ['clause', 'model', 'reason'] or not entry.reason %}
      {% do exceptions.raise_compiler_error(
        'odcs_accept takes `model`, `clause`, `reason` and perhaps `max_rows`, as in '
        ~ '--vars "odcs_accept: {model: orders, clause: status.enum, reason: A refund is pending}"') %}
    {% endif %}
    {% set clauses = [] %}
    {% for node in dbt_odcs._nodes_named(entry.model) %}
      {% for test in dbt_odcs._tests_of(node) %}
        {% do clauses.extend(dbt_odcs._clauses_of_test(test)) %}
      {% endfor %}
    {% endfor %}
    {% if entry.clause not in clauses %}
      {% do dbt_odcs._raise_unknown('odcs_accept: ' ~ entry.model ~ ' has no clause', entry.clause, clauses) %}
    {% endif %}
  {% endfor %}
  {% do return(entries) %}
{% endmacro %}
