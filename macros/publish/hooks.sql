{#- What a model's hooks do to its table, as far as their text tells. -#}
{% macro _hooks_of(node, when) %}
  {% if dbt_version.startswith('1.') %}{% do return(node.config.get(when ~ '-hook', [])) %}{% endif %}
  {% set given, hooks = node.config.get(when ~ '_hook') or [], [] %}
  {% for hook in ([given] if given is string or given is mapping else given) %}
    {% do hooks.append({'sql': hook if hook is string else hook.sql, 'transaction': true}) %}
  {% endfor %}
  {% do return(hooks) %}
{% endmacro %}


{% macro _gate_hook(node) %}
  {% for hook in dbt_odcs._hooks_of(node, 'post') if 'dbt_odcs.gate(' in hook.sql %}{% do return(hook) %}{% endfor %}
  {% do return(none) %}
{% endmacro %}


{% macro _hooks_before_gate(node) %}
  {% set hooks = dbt_odcs._hooks_of(node, 'post') %}
  {% do return(hooks[:hooks.index(dbt_odcs._gate_hook(node))] | selectattr('transaction') | list) %}
{% endmacro %}


{% macro _users_hooks(hooks) %}
  {% set own = [] %}
  {% for hook in hooks if not hook.sql.startswith('{{ dbt_odcs.') %}{% do own.append(hook) %}{% endfor %}
  {% do return(own) %}
{% endmacro %}


{% macro _changes_rows(node, hooks) %}
  {% set verb = '\\b(?:insert|update|delete|merge|truncate|copy|drop)(?:\\s+(?:into|overwrite|from|table|only|if exists))*\\s+' %}
  {% set by_name = '(?:\\S*[.]|\\{\\{[^}]*\\}\\}["`]?[.])?["`]?(?:' ~ modules.re.escape(node.alias) ~ '|\\{\\{\\s*this[.](?:name|identifier|table)\\s*\\}\\})' %}
  {% set table = '(?:\\{\\{-?\\s*this(?:[.]render\\(\\))?\\s*-?\\}\\}|' ~ by_name ~ ')(?![\\w.])' %}
  {% set text = hooks | map(attribute='sql') | join(';\n') %}
  {% do return(text and modules.re.search('(?i)' ~ verb ~ table, text)) %}
{% endmacro %}


{#- A macro may do anything. -#}
{% macro _may_change_rows(node, hooks) %}
  {% set own = dbt_odcs._users_hooks(hooks) %}
  {% set calls_macro = '\\{[{%][^}]*\\b(?!(?:ref|source|var|env_var|is_incremental|alter_column_comment|persist_column_docs)\\()\\w+\\(' %}
  {% do return(own and (dbt_odcs._changes_rows(node, own) or modules.re.search(calls_macro, own | map(attribute='sql') | join(' ')))) %}
{% endmacro %}


{% macro _commits(hooks) %}
  {% set commit = '(?i)(^|;)\\s*(commit|end)\\b\\s*(work|transaction)?\\s*(;|$)|adapter[.]commit' %}
  {% do return(modules.re.search(commit, hooks | map(attribute='sql') | join(';'))) %}
{% endmacro %}


{#- Whether a pre-hook changes the table for good, before the audit. -#}
{% macro _committed_change(node) %}
  {% set hooks = dbt_odcs._hooks_of(node, 'pre') %}
  {% set can_undo = dbt_odcs._warehouse().rolls_back and not dbt_odcs._commits(hooks) %}
  {% do return(dbt_odcs._changes_rows(node, hooks | rejectattr('transaction') | list if can_undo else hooks)) %}
{% endmacro %}


{#- A gated model's pre-hook. dbt-postgres commits before a hook with `transaction: false`, and begins no new transaction. -#}
{% macro _begin_again() %}
  {% if not dbt_version.startswith('1.') %}
    {% do dbt_odcs._gate_before_build() if execute and not flags.EMPTY and flags.WHICH != 'clone' and dbt_odcs._checks_run() %}
    {% do return('') %}
  {% endif %}
  {% set has_committed = execute and dbt_odcs._hooks_of(graph.nodes[model.unique_id], 'pre') | rejectattr('transaction') | list %}
  {% do return(dbt_odcs._warehouse().get('begin_again', '') if has_committed else '') %}
{% endmacro %}
