{#- dbt run-operation dbt_odcs.show_rows --args '{model: orders, clause: revenue.minimum}'
    Prints the rows that breach a clause, or each clause that is breached, with sensitive columns masked. -#}
{% macro show_rows(model, clause=none, version=none, limit=20, full_refresh=false) %}
  {% set node = dbt_odcs._find_node(model | string, version) %}
  {% set table = dbt_odcs._table_of(node) %}
  {% set is_built = node.resource_type == 'source'
    or adapter.get_relation(table.database, table.schema, table.identifier) %}
  {% set is_incremental = node.config.materialized == 'incremental'
    and node.config.get('incremental_strategy') != 'microbatch' %}
  {% set job = dbt_odcs._job(node, table, is_incremental and is_built and not full_refresh) %}
  {% set is_gated = dbt_odcs._gate_hook(node) %}
  {% set rejected = dbt_odcs._find_side_table(job, 'rejected') if node.resource_type == 'model' else {} %}
  {% set quarantine = dbt_odcs._find_side_table(job, 'quarantine') if node.resource_type == 'model' else {} %}
  {% do job.update(clause=none if clause is none else clause | string, limit=[limit | int, 1] | max, shown=[]) %}
  {% do job.update(existed=is_built and is_built.type == 'table') %}
  {% do dbt_odcs._verify_shown_clause(job) %}

  {% if rejected.exists %}
    {% do job.update(merges=false) if 'odcs_full_refresh' in rejected.names %}
    {% do dbt_odcs._use_stage(job, rejected.table, left_out=['odcs_rejected_at', 'odcs_batch', 'odcs_full_refresh']) %}
    {% do dbt_odcs._show_breaches(job, dbt_odcs._staged_rows(job),
      rejected.table ~ ', the rows of the last blocked build') %}
  {% endif %}
  {% if is_built and not job.shown and not (job.stage and job.merges and not job.is_batch) %}
    {% do dbt_odcs._show_breaches(job, dbt_odcs._table_rows(table), table) %}
  {% endif %}
  {% if quarantine.exists %}{% do dbt_odcs._show_held(job, quarantine.table) %}{% endif %}

  {#- A constraint or a rollback leaves no bad row behind, so only the model's SQL can give them. #}
  {% set has_constraints = node.constraints or node.columns.values() | selectattr('constraints') | list %}
  {% set may_have_stopped = node.resource_type == 'model' and node.language == 'sql'
    and (is_gated or has_constraints or not is_built) %}
  {% if may_have_stopped and not job.stage and not job.shown | reject('eq', 'warn') | list %}
    {% if not dbt_odcs._succeeds(dbt_odcs._show_from_sql, job) %}
      {% do print("The model's SQL could not be run here. Give the --vars and the environment of its build; "
        ~ "an error of the warehouse is in logs/dbt.log.") %}
    {% endif %}
  {% endif %}
  {% if not job.shown %}{% do print('0 offending row(s) shown') %}{% endif %}
{% endmacro %}


{% macro _verify_shown_clause(job) %}
  {% set ids = dbt_odcs._clause_ids(job.node) %}
  {% if not ids %}
    {% do exceptions.raise_compiler_error(
      job.subject.name ~ ' has no dbt_odcs tests. If it has a contract, run generate-dbt.') %}
  {% elif job.clause and job.node.columns and job.clause not in ids %}
    {% do dbt_odcs._raise_unknown(job.subject.name ~ ' has no clause', job.clause, ids) %}
  {% endif %}
{% endmacro %}


{% macro _show_breaches(job, rows, origin) %}
  {% set specs = dbt_odcs._specs_of(job.node, rows.columns) %}
  {% set chosen = [dbt_odcs._plan_with_rows(job, dbt_odcs._plans(job.subject, rows, specs))] if job.clause
    else dbt_odcs._audit(job.subject, rows, specs) | selectattr('result.status', 'in', ('fail', 'warn')) | list %}
  {% do print(dbt_odcs._one_line('Reading ' ~ origin)) %}
  {% for plan in chosen %}
    {% set offenders = dbt_odcs._offenders(plan, as_text=true) %}
    {% if plan.result %}{% do print(dbt_odcs._breach_line(job.subject, plan.result)) %}{% endif %}
    {% if offenders and dbt_odcs._print_rows(offenders, job.limit) %}
      {% do job.shown.append(plan.result.status if plan.result else 'fail') %}
    {% endif %}
  {% endfor %}
{% endmacro %}


{% macro _plan_with_rows(job, plans) %}
  {% set plan = plans | selectattr('id', 'eq', job.clause) | first %}
  {% if not plan and job.clause not in dbt_odcs._clause_ids(job.node) %}
    {% do dbt_odcs._raise_unknown(job.subject.name ~ ' has no clause', job.clause,
      plans | map(attribute='id') | list) %}
  {% elif not (plan and (dbt_odcs._offenders(plan) or plan.check.key)) %}
    {% set why = "it is about the table's columns" if not plan else plan.verdict.message if plan.verdict
      else 'its key is masked' if plan.missing_keys else 'it measures the table as a whole' %}
    {% do exceptions.raise_compiler_error('`' ~ job.clause ~ '` has no rows to show: ' ~ why) %}
  {% endif %}
  {% do return(plan) %}
{% endmacro %}


{% macro _show_held(job, quarantine) %}
  {% set plan = dbt_odcs._held_plan(job.subject, quarantine, job.clause) %}
  {% do dbt_odcs._add_published_values(job, plan, quarantine) if job.existed %}
  {% set offenders = dbt_odcs._offenders(plan, as_text=true) %}
  {% do print(dbt_odcs._one_line('Reading ' ~ quarantine ~ ', the held rows')) %}
  {% do job.shown.append('held') if dbt_odcs._print_rows(offenders, job.limit) %}
{% endmacro %}


{#- Joins the held rows with their published copies, for the columns that promise how they change. -#}
{% macro _add_published_values(job, plan, quarantine) %}
  {% set checks, scan = [], plan.scan %}
  {% for spec in dbt_odcs._specs_of(job.node, scan.columns, {}) %}
    {% for check in spec.checks if check.key and check.column and job.clause in (none, dbt_odcs._clause_id(check)) %}
      {% do checks.append(check) %}
    {% endfor %}
  {% endfor %}
  {% set as_stage = dict(job, columns=scan.columns, staged=scan.columns, merges=false) %}
  {% set rows = dict(scan.given, new=quarantine ~ ' as odcs_held', old=[], carried=[], job=as_stage) %}
  {% for each in (dbt_odcs._plans(job.subject, rows, [{'checks': checks}]) if checks else []) if each.joined %}
    {% do plan.update(joined=each.joined) %}
    {% for name, values in each.old_values.items() %}
      {% set listed = plan.setdefault('old_values', {}).setdefault(name, []) %}
      {% do listed.extend(values | reject('in', listed) | list) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}


{#- Prints a query, ready to paste, and its rows. Returns whether there were any rows. A CI runner treats a line that
    starts with `::` as a command, so such a line gets a comment in front. -#}
{% macro _print_rows(offenders, limit) %}
  {% set sql = offenders.sql ~ '\nlimit ' ~ limit %}
  {% set rows = run_query(sql).rows %}
  {% set lines = [] %}
  {% for line in (sql ~ ';').splitlines() | map('trim') | select %}
    {% do lines.append('    ' ~ ('/**/' if line.startswith('::')) ~ line) %}
  {% endfor %}
  {% for row in ([offenders.headings] + rows | list if rows else []) %}
    {% set texts = [] %}
    {% for cell in row %}{% do texts.append('null' if cell is none else cell | string) %}{% endfor %}
    {% do lines.append('| ' ~ texts | join(' | ')) %}
  {% endfor %}
  {% do print(dbt_odcs._safe_lines(lines)) %}
  {% if rows %}
    {% do print(rows | length ~ ' offending row(s) shown' ~ ('; there may be more' if rows | length == limit)) %}
  {% endif %}
  {% do return(rows | length > 0) %}
{% endmacro %}


{#- A model by its name and version, by default the latest, or a source table as `source.table`. -#}
{% macro _find_node(name, version=none) %}
  {% set nodes = dbt_odcs._nodes_named(name) %}
  {% for node in nodes %}
    {% set wanted = version if version is not none else node.get('latest_version') if nodes | length > 1
      else node.get('version') %}
    {% if node.get('version') | string == wanted | string %}{% do return(node) %}{% endif %}
  {% endfor %}
  {% do exceptions.raise_compiler_error('`' ~ name ~ '` has no version ' ~ version) %}
{% endmacro %}
