{#- Returns the node's live columns whose values must not be shown. That includes any column that its YAML or its
    expectation does not list, because it may be a sensitive column under a new name. -#}
{% macro _sensitive_columns(node, names) %}
  {% set quote, found = dbt_odcs._warehouse().quote, [] %}
  {% for name in names if node.columns and name | lower not in ('odcs_clauses', 'odcs_invocation_id', 'odcs_held_at') %}
    {% set column = node.columns.get(dbt_odcs._same_name(name | replace(quote, quote * 2), node.columns)) %}
    {% do found.append(name) if not column or dbt_odcs._is_sensitive(column) %}
  {% endfor %}
  {% for test in dbt_odcs._tests_of(node) if node.unique_id and dbt_odcs._facts(test).columns %}
    {% do found.extend(dbt_odcs._sensitive_columns({'columns': dbt_odcs._facts(test).columns}, names)) %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}


{% macro _has_sensitive(node) %}
  {% for column in node.columns.values() %}
    {% set config = column.config or {} %}
    {% set has_labels = column.meta or column.tags or config.meta or config.tags %}
    {% if has_labels and dbt_odcs._is_sensitive(column, or_unlisted=false) %}{% do return(true) %}{% endif %}
  {% endfor %}
  {% do return(false) %}
{% endmacro %}


{#- Whether the key of either table in a `compare_to` check is sensitive. The missing keys are values of the other
    table. That table is found by name, because `--defer` changes its schema. -#}
{% macro _has_sensitive_key(plan) %}
  {% set ours = plan.check.columns or [plan.check.column] %}
  {% set sides = [(plan.scan.subject.node, ours)] %}
  {% for node in graph.sources.values() | list + graph.nodes.values() | list
       if (node.get('identifier') or node.get('alias')) | lower == plan.other | lower
       and dbt_odcs._has_sensitive(node) %}
    {% do sides.append((node, plan.check.to_columns or ours)) %}
  {% endfor %}
  {% for node, key in sides %}
    {% for part in key if dbt_odcs._sensitive_columns(node, [part] if part is string else part[:1]) %}
      {% do return(true) %}
    {% endfor %}
  {% endfor %}
  {% do return(false) %}
{% endmacro %}


{#- Whether a column is sensitive. For a generated model, the generator decides and writes `masked`. For a hand-written
    model, the column's labels are read here, with the same rule as in model/privacy.py. One list of cases tests
    both. -#}
{% macro _is_sensitive(column, or_unlisted=true) %}
  {% set facts = dbt_odcs._column_facts(column) %}
  {% if facts.masked and (or_unlisted or not facts.unlisted) %}{% do return(true) %}{% endif %}
  {% set tags = (column.get('tags') or []) + ((column.get('config') or {}).get('tags') or []) %}
  {% set labels = ([facts.classification] + tags) | select | list %}
  {% if not labels %}{% do return(false) %}{% endif %}
  {% set default = ['confidential', 'personal', 'phi', 'pii', 'private', 'restricted', 'secret', 'sensitive'] %}
  {% set listed = dbt_odcs._setting('sensitive', default) %}
  {% set entries = ([listed] if listed is string else listed) + dbt_odcs._setting('masking', {}) | list %}
  {% do return(dbt_odcs._holds_any(labels, entries)) %}
{% endmacro %}


{#- Whether a label contains one of the entries as a whole word. `containsPII` and `pii:email` contain `pii`, but `piix`
    and `non-pii` do not. -#}
{% macro _holds_any(labels, entries) %}
  {% set sub, texts = modules.re.sub, [] %}
  {% for label in labels | map('string') %}
    {% set split = sub('([A-Z])([A-Z][a-z])', '\\1 \\2', sub('([a-z])([A-Z])', '\\1 \\2', label)) %}
    {% do texts.extend([dbt_odcs._words(label), dbt_odcs._words(split)]) %}
  {% endfor %}
  {% set text = texts | join('|') %}
  {% for entry in entries %}
    {% set words = dbt_odcs._words(entry) %}
    {% if words | trim and words in sub(' (no|non|not)' ~ words, ' - ', text) %}{% do return(true) %}{% endif %}
  {% endfor %}
  {% do return(false) %}
{% endmacro %}


{% macro _words(text) %}
  {% do return(' ' ~ modules.re.findall('[^\\W\\d_]+|\\d+', text | string | lower) | join(' ') ~ ' ') %}
{% endmacro %}


{#- Removes the measured value from a verdict if it could reveal a sensitive value. A count cannot. The age of a
    sensitive column can, and so can the result of a SQL rule that reads one. -#}
{% macro _without_value(plan, verdict) %}
  {% set check, node = plan.check, plan.scan.subject.node %}
  {% set tells = check.get('sensitive') if check.check == 'sql' else (not node.columns or dbt_odcs._has_sensitive(node))
    and dbt_odcs._sensitive_columns(node, [check.column] if check.column is string else check.column[:1]) %}
  {% if not tells or verdict.get('measured') is none %}{% do return(verdict) %}{% endif %}
  {% set found = 'the query returned a sensitive value' if check.check == 'sql' else plan.label ~ ' is too old' %}
  {% set promise = verdict.message[verdict.message.rfind(', the contract promises'):] %}
  {% set limit = none if check.schedule or check.deadline else verdict.limit_value %}
  {% do return(dict(verdict, measured=none, limit_value=limit, message=found ~ promise)) %}
{% endmacro %}
