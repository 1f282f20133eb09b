{#- Keeps result records until the end of the run. `stage` is test, gate (published) or blocked. -#}
{% macro _remember(subject, results, stage) %}
  {% set only_warns = stage == 'test' and model.config.severity | lower == 'warn' %}
  {% set entry = {'subject': subject, 'results': results, 'stage': stage, 'only_warns': only_warns} %}
  {% if dbt_odcs._setting('history', false) %}{% do dbt_odcs._cache().remembered.append(entry) %}{% endif %}

  {#- dbt's artifacts have no place for the gate's records, so the report reads them from the model's file in
      target/run. Publishing rewrites that file, so this must come after it. A build that only passed writes none. #}
  {% if stage != 'test' and results | rejectattr('status', 'in', ['pass', 'skipped']) | list %}
    {% set run = dbt_odcs._run_stamp(dbt_odcs._tests_of(subject.node) | selectattr('recorded_as', 'eq', subject.id)) %}
    {% set audit = {'invocation_id': invocation_id, 'stage': stage, 'results': results, 'run': run} %}
    {% do write('-- dbt_odcs_gate: ' ~ tojson(audit) ~ '\n' ~ model.get('compiled_code', '')) %}
  {% endif %}
{% endmacro %}


{#- Identifies the run in a file of records, so that the report can tell whether the file is from an earlier run. -#}
{% macro _run_stamp(tests) %}
  {% set hashes = [] %}
  {% for test in tests %}{% do hashes.extend(dbt_odcs._check_hashes(test) or []) %}{% endfor %}
  {{ return({
    'id': invocation_id, 'at': run_started_at.isoformat(), 'target': [target.name, target.schema],
    'hashes': hashes | join(' '), 'is_sample': dbt_odcs._is_sample(),
  }) }}
{% endmacro %}
