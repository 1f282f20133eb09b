{#- Turns a failing record into a warning if a tolerance covers it. If a tolerance names the clause but does not apply,
    the record says why. -#}
{% macro _tolerate(subject, record) %}
  {% set refusals = [] %}
  {% for tolerance in dbt_odcs._tolerances(subject.node) %}
    {% set most = tolerance.get('max_rows') %}
    {% if tolerance.clause != record.clause %}
      {% set is_unknown = tolerance.clause not in dbt_odcs._clause_ids(subject.node) %}
      {% do refusals.insert(0, 'a tolerance names `' ~ tolerance.clause ~ '`, which is no clause here') if is_unknown %}
    {% elif tolerance.lapse %}
      {% do refusals.append('its tolerance ' ~ tolerance.lapse) %}
    {% elif most is not none and record.offenders is none %}
      {% do refusals.append('its tolerance has max_rows, and this clause counts no rows') %}
    {% elif most is not none and record.offenders > most | int %}
      {% do refusals.append('its tolerance covers at most ' ~ most ~ (' row' if most | int == 1 else ' rows')) %}
    {% else %}
      {% do return(dict(record, status='warn', tolerated=tolerance.reason | string | trim,
        tolerated_until=tolerance.until)) %}
    {% endif %}
  {% endfor %}
  {% do return(dict(record, message=record.message ~ '; ' ~ refusals[-1]) if refusals else record) %}
{% endmacro %}


{#- Returns the tolerances that name a node. `lapse` says why one is not in force. Users can add a tolerance without
    running the generator, so an invalid one, such as one with a misspelt `max_rows`, must not excuse anything here. -#}
{% macro _tolerances(node) %}
  {% set today = modules.datetime.datetime.now(modules.pytz.utc).date().isoformat() %}
  {% set listed, names, found = dbt_odcs._setting('tolerances', []), dbt_odcs._names_of(node), [] %}
  {% for given in ([listed] if listed is mapping else listed) if given is mapping and given.model | string in names %}
    {% set last_day = (given.expires | string | trim)[:10] %}
    {% set unknown = given | reject('in', ('model', 'clause', 'max_rows', 'expires', 'reason')) | first %}
    {% set is_whole = given.reason and modules.re.fullmatch('[0-9]{4}-(0[1-9]|1[0-2])-[0-3][0-9]', last_day) %}
    {% set lapse = 'has the unknown key `' ~ unknown ~ '`' if unknown
      else 'needs `reason`, and a date in `expires`' if not is_whole
      else 'expired on ' ~ last_day if last_day < today else none %}
    {% do found.append(dict(given, clause=given.clause | string, until=last_day, lapse=lapse)) %}
  {% endfor %}
  {% for given in dbt_odcs._accepted() if given.model in names %}
    {% do found.append(dict(given, clause=given.clause | string, until=none)) %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}


{% macro _names_of(node) %}
  {% set name = node.source_name ~ '.' ~ node.name if node.resource_type == 'source' else node.name %}
  {% do return([name] + ([name ~ '.v' ~ node.version] if node.get('version') is not none else [])) %}
{% endmacro %}


{#- The clauses that our tests check on a node. -#}
{% macro _clause_ids(node) %}
  {% set known = dbt_odcs._cache().setdefault('clause_ids', {}) %}
  {% if node.unique_id not in known %}
    {% set ids = [] %}
    {% for test in dbt_odcs._tests_of(node) %}
      {% do ids.extend(dbt_odcs._clauses_of_test(test) | map('string')) %}
    {% endfor %}
    {% do known.update({node.unique_id: ids}) %}
  {% endif %}
  {% do return(known[node.unique_id]) %}
{% endmacro %}


{#- Reads the var `odcs_accept`. The generator never sees it, so it is validated here, once in a run. -#}
{% macro _accepted() %}
  {% set given, cache = var('odcs_accept', none) or [], dbt_odcs._cache() %}
  {% set entries = given if given is sequence and given is not mapping and given is not string else [given] %}
  {% for entry in entries if not cache.get('accepted') %}
    {% set keys = entry | reject('eq', 'max_rows') | sort if entry is mapping %}
    {% if keys != ['clause', 'model', 'reason'] or not entry.reason %}
      {% do exceptions.raise_compiler_error(
        'odcs_accept takes `model`, `clause`, `reason` and perhaps `max_rows`, as in '
        ~ '--vars "odcs_accept: {model: orders, clause: status.enum, reason: A refund is pending}"') %}
    {% endif %}
    {% do dbt_odcs._verify_accepted(entry.model | string, entry.clause | string) %}
  {% endfor %}
  {% do cache.update(accepted=true) %}
  {% do return(entries) %}
{% endmacro %}


{% macro _verify_accepted(name, clause) %}
  {% set nodes, ids = dbt_odcs._nodes_named(name), [] %}
  {% for node in nodes %}
    {% do ids.extend(dbt_odcs._clause_ids(node)) %}
    {% if node.config.get('contract', {}).get('enforced') and clause.endswith('.column')
        and clause[:-7] in node.columns %}
      {% do exceptions.raise_compiler_error(
        'odcs_accept cannot excuse `' ~ clause ~ "`, as dbt's model contract refuses the build. "
        ~ "Cast the column in the model's SQL, or change the contract.") %}
    {% endif %}
  {% endfor %}
  {% if clause in ids %}{% do return(none) %}{% endif %}
  {% for test in graph.nodes.values() if test.resource_type == 'test' and test.config.enabled
       and dbt_odcs._facts(test).get('clause') == clause %}
    {% if dbt_odcs._tested_node(test).unique_id in nodes | map(attribute='unique_id') %}
      {% do exceptions.raise_compiler_error(
        'odcs_accept cannot excuse `' ~ clause ~ '`, as dbt judges its own tests. Leave it out with --exclude '
          ~ test.name) %}
    {% endif %}
  {% endfor %}
  {% do dbt_odcs._raise_unknown('odcs_accept: ' ~ name ~ ' has no clause', clause, ids) %}
{% endmacro %}
