{#- One row for each clause that a run judged. -#}
{% macro _rows_of_run(results, shared) %}
  {% set outcomes, builds, terms, candidates, rows = fromyaml(dbt_odcs._outcomes()), {}, {}, {}, [] %}
  {% for result in results %}{% do builds.update({result.node.unique_id: dbt_odcs._build_status(result)}) %}{% endfor %}
  {% for entry in dbt_odcs._outcomes_of_run(results, outcomes) + dbt_odcs._memory().remembered %}
    {% set id = entry.subject.id %}
    {% do terms.update({id: dbt_odcs._terms_by_clause(dbt_odcs._tests_of(entry.subject.node) | selectattr('recorded_as', 'eq', id))}) if id not in terms %}
    {% for row in dbt_odcs._rows_of_entry(entry, builds.get(id), shared, terms[id], outcomes.precedence) %}
      {% do candidates.setdefault((row.node_id, row.clause), []).append(row) %}
    {% endfor %}
  {% endfor %}
  {% for several in candidates.values() %}
    {% do rows.append(dbt_odcs._last_word(several) if several[1:] else several[0]) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{% macro _outcomes_of_run(results, outcomes) %}
  {% set audits, failed, entries = {}, [], [] %}
  {% for result in results if result.status | string in ('error', 'fail', 'partial success') %}
    {% set is_test = result.node.resource_type in ('test', 'unit_test') %}
    {% set attached = graph.nodes.get(result.node.unique_id, {}).get('attached_node') %}
    {% do failed.extend([attached] if attached else result.node.depends_on.nodes if is_test else [result.node.unique_id]) %}
  {% endfor %}
  {% for entry in dbt_odcs._memory().remembered %}
    {% do audits.setdefault(entry.subject.node.unique_id, []).append(entry.stage) %}
  {% endfor %}
  {% for result in results if result.node.unique_id in graph.nodes %}
    {% set node = graph.nodes[result.node.unique_id] %}
    {% if node.resource_type in ('model', 'seed', 'snapshot') and dbt_odcs._facts(node) and dbt_odcs._build_status(result) %}
      {% do entries.append(dbt_odcs._build_outcome(node, result, audits.get(node.unique_id, []), outcomes, failed)) %}
    {% elif node.resource_type == 'test' and result.status != 'skipped' and dbt_odcs._is_our_test(node) %}
      {% if result.status == 'error' or dbt_odcs._custom_clause(node) %}
        {% do entries.append(dbt_odcs._test_outcome(node, result, outcomes)) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {{ return(entries) }}
{% endmacro %}


{#- `build` is dbt's status for the model, if this run built it. -#}
{% macro _rows_of_entry(entry, build, shared, terms, precedence) %}
  {% set subject, by_gate, rows = entry.subject, entry.stage in ('gate', 'blocked'), [] %}
  {% set stage = entry.stage if by_gate else 'build' if build else 'test' %}
  {% set is_published = stage != 'blocked' and build in (none, 'success') %}
  {% set is_batch = dbt_odcs._facts(subject.node).get('scope') == 'batch' %}
  {% for result in entry.results %}
    {% set status = 'warn' if entry.only_warns and result.status == 'fail' else result.status %}
    {% set counts = dbt_odcs._memory().row_counts.get(subject.id ~ ' ' ~ result.clause, {}) %}
    {% set held = result.get('held') if stage == 'gate' else none %}
    {% set is_excused = by_gate and (held or result.get('tolerated')) %}
    {% do rows.append(dict(
      shared,
      node_id=subject.id, node_name=subject.name,
      contract_id=subject.contract, contract_version=subject.version, owner=subject.owner,
      clause=result.clause, check_type=result.check, column_name=result.get('column'),
      stage=stage, status=status, message=result.get('message'),
      measured=result.get('measured'), unit=result.get('unit'),
      promised=result.get('limit'), limit_value=result.get('limit_value'),
      baseline_rows=counts.get('new' if status == 'pass' and is_published else 'old'),
      tolerated=result.get('tolerated'), held_rows=held,
      terms_hash=terms.get(result.clause), failed_parents=result.get('failed_parents'),
      skips_old_rows=result.get('skips_old_rows'),
      of_batch=stage == 'gate' and is_batch and result.get('offenders'),
      rank=precedence.index((stage if by_gate else 'test') ~ ' ' ~ ('excused' if is_excused else status)))) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{#- Of the rows for one clause, from the tests and from the gate for each batch.
    Tolerated rows add up only where each batch was judged alone: otherwise the last count has them all. -#}
{% macro _last_word(rows) %}
  {% set row = rows | sort(attribute='rank') | last %}
  {% set held = rows | selectattr('held_rows') | map(attribute='held_rows') | sum %}
  {% set tolerated = rows | selectattr('tolerated') | selectattr('of_batch') | map(attribute='of_batch') | sum %}
  {% set adds_up = tolerated and row.tolerated and row.unit == 'rows' %}
  {{ return(dict(row, held_rows=held or none, measured=tolerated if adds_up else row.measured)) }}
{% endmacro %}
