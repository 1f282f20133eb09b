{#- One row of the results table for each clause that a run judged. The hook and the report both call this.
      results    dbt's own
      entries    the records of the gate and the tests, as `_remember` keeps them
      shared     the values that every row has -#}
{% macro _rows_of_run(results, entries, shared) %}
  {% set outcomes, builds, hashes, candidates, rows = fromyaml(dbt_odcs._outcomes()), {}, {}, {}, [] %}
  {% for result in results if result.node.resource_type in ('model', 'seed', 'snapshot') %}
    {% do builds.update({result.node.unique_id: dbt_odcs._build_status(result)}) %}
  {% endfor %}
  {% for entry in dbt_odcs._outcomes_of_run(results, entries, builds, outcomes) + entries %}
    {% set id = entry.subject.id %}
    {% do hashes.update({id: dbt_odcs._hashes_by_clause(entry.subject)}) if id not in hashes %}
    {% for row in dbt_odcs._rows_of_entry(entry, builds.get(id), shared, hashes[id], outcomes.precedence) %}
      {% do candidates.setdefault((row.node_id, row.clause), []).append(row) %}
    {% endfor %}
  {% endfor %}
  {% for several in candidates.values() %}
    {% do rows.append(dbt_odcs._merged_row(several) if several[1:] else several[0]) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{#- Returns further entries for the outcomes that only dbt's own results show. `builds` has the status of each model,
    seed and snapshot. -#}
{% macro _outcomes_of_run(results, entries, builds, outcomes) %}
  {% set audits, failed, found = {}, [], [] %}
  {% for result in results if result.status | string in ('error', 'fail', 'partial success') %}
    {% set is_test = result.node.resource_type in ('test', 'unit_test') %}
    {% set attached = graph.nodes.get(result.node.unique_id, {}).get('attached_node') %}
    {% do failed.extend([attached] if attached else result.node.depends_on.nodes if is_test
      else [result.node.unique_id]) %}
  {% endfor %}
  {% for entry in entries %}
    {% do audits.setdefault(entry.subject.node.unique_id, []).append(entry.stage) %}
  {% endfor %}
  {% for result in results %}
    {% set id, status = result.node.unique_id, result.status | string %}
    {% set node = graph.nodes.get(id) %}
    {% if id in graph.sources %}
      {% do found.extend(dbt_odcs._source_freshness(graph.sources[id], result, outcomes)) %}
    {% elif node and builds.get(id) and dbt_odcs._facts(node) %}
      {% do found.append(dbt_odcs._build_outcome(node, result, audits.get(id, []), outcomes, failed)) %}
    {% elif node and node.resource_type == 'test' and status not in ('skipped', 'reused') %}
      {% set has_no_records = dbt_odcs._is_our_test(node) if status == 'error' else dbt_odcs._custom_clause(node) %}
      {% if has_no_records and not (status == 'error' and dbt_odcs._ran_too_early(node, result, results)) %}
        {% do found.append(dbt_odcs._test_outcome(node, result, outcomes)) %}
      {% endif %}
    {% endif %}
  {% endfor %}
  {{ return(found + dbt_odcs._changed_views(builds)) }}
{% endmacro %}


{#- Turns an entry into rows of the results table. `build` is dbt's status for the model, if this run built it. An entry
    that was read from a file has its own `hashes`, which may be older than the manifest's. -#}
{% macro _rows_of_entry(entry, build, shared, hashes, precedence) %}
  {% set subject, by_gate, rows = entry.subject, entry.stage in ('gate', 'blocked'), [] %}
  {% set stage = entry.stage if by_gate else 'build' if build else 'test' %}
  {% set is_published = stage != 'blocked' and build in (none, 'success') %}
  {% set is_batch = dbt_odcs._facts(subject.node).get('scope') == 'batch' %}
  {% set row_counts = dbt_odcs._cache().row_counts %}
  {% for result in entry.results %}
    {#- A check that could not run fails its test, but says nothing of the rows. #}
    {% set status = result.status if result.status != 'fail' else 'warn' if entry.only_warns
      else 'error' if result.get('could_not_run') and not by_gate else 'fail' %}
    {% set counts = row_counts.get(subject.id ~ ' ' ~ result.clause, {}) %}
    {% set held = result.get('held') if stage == 'gate' else none %}
    {% set is_excused = by_gate and (held or result.get('tolerated')) %}
    {% set hash = hashes.get(result.clause) %}
    {% set is_edited = entry.hashes and hash not in (none, 'hand-written') and hash not in entry.hashes %}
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
      terms_hash='edited' if is_edited else hash, failed_parents=result.get('failed_parents'),
      skips_old_rows=result.get('skips_old_rows'),
      of_batch=stage == 'gate' and is_batch and result.get('offenders'),
      rank=precedence.index((stage if by_gate else 'test') ~ ' ' ~ ('excused' if is_excused else status)))) %}
  {% endfor %}
  {{ return(rows) }}
{% endmacro %}


{#- Merges a clause's rows, from the tests and from the gate for each batch, into one. It takes the worst result, or the
    last one for the quarantine's count. Tolerated rows are added up only if each batch was audited alone. Otherwise the
    last count already includes them all. -#}
{% macro _merged_row(rows) %}
  {% set row = (rows if rows[0].check_type == 'quarantine' else rows | sort(attribute='rank')) | last %}
  {% set held = rows | selectattr('held_rows') | map(attribute='held_rows') | sum %}
  {% set tolerated = rows | selectattr('tolerated') | selectattr('of_batch') | map(attribute='of_batch') | sum %}
  {% set adds_up = tolerated and row.tolerated and row.unit == 'rows' %}
  {{ return(dict(row, held_rows=held or none, measured=tolerated if adds_up else row.measured)) }}
{% endmacro %}
