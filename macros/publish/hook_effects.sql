{#- Works out from the text of the user's hooks what they do to the model's table. -#}
{% macro _users_hooks(hooks) %}
  {% set own = [] %}
  {% for hook in hooks if not hook.sql.startswith(('{{ dbt_odcs.', '{' ~ '# dbt_odcs')) %}
    {% do own.append(hook) %}
  {% endfor %}
  {% do return(own) %}
{% endmacro %}


{#- Whether this SQL, rendered or not, writes to the node's table. `copy TABLE to` only reads it. -#}
{% macro _changes_rows(node, text) %}
  {% set verb = '\\b(?:insert|update|delete|merge|truncate|copy|drop)'
    ~ '(?:\\s+(?:into|overwrite|from|table|only|if exists))*\\s+' %}
  {% set name = modules.re.escape(node.alias) ~ '|\\{\\{\\s*this[.](?:name|identifier|table)\\s*\\}\\}' %}
  {% set by_name = '(?:\\S*[.]|\\{\\{[^}]*\\}\\}["`]?[.])?["`]?(?:' ~ name ~ ')' %}
  {% set table = '(?:\\{\\{-?\\s*this(?:[.]render\\(\\))?\\s*-?\\}\\}|' ~ by_name ~ ')' %}
  {% do return(text and modules.re.search('(?i)' ~ verb ~ table ~ '(?![\\w.]|["`]?\\s+to\\s)', text)) %}
{% endmacro %}


{#- Whether these hooks may write to the node's table. A hook that calls an unknown macro or a procedure counts, because
    it could do anything. -#}
{% macro _may_change_rows(node, hooks) %}
  {% set text = dbt_odcs._users_hooks(hooks) | map(attribute='sql') | join(';\n') %}
  {% set harmless = 'ref|source|var|env_var|is_incremental|alter_column_comment|persist_column_docs' %}
  {% set calls = '\\{[{%][^}]*\\b(?!(?:' ~ harmless ~ ')\\()\\w+\\(|(?i:(?:^|;)\\s*(?:call|do|execute)\\s)' %}
  {% do return(text and (dbt_odcs._changes_rows(node, text) or modules.re.search(calls, text))) %}
{% endmacro %}


{% macro _commits(text) %}
  {% do return(modules.re.search('(?i)(^|;)\\s*(commit|end)\\b\\s*(work|transaction)?\\s*(;|$)|adapter[.]commit',
    text)) %}
{% endmacro %}


{#- Whether a pre-hook changes the table before the audit, in a way that cannot be rolled back. -#}
{% macro _committed_change(node) %}
  {% set hooks = dbt_odcs._users_hooks(dbt_odcs._hooks_of(node, 'pre')) %}
  {% if not hooks %}{% do return(false) %}{% endif %}
  {% set can_undo = dbt_odcs._warehouse().rolls_back
    and not dbt_odcs._commits(hooks | map(attribute='sql') | join(';')) %}
  {% set lasting = hooks | rejectattr('transaction') if can_undo else hooks %}
  {% do return(dbt_odcs._changes_rows(node, lasting | map(attribute='sql') | join(';\n'))) %}
{% endmacro %}


{#- Whether a post-hook changes the table where that cannot be rolled back. -#}
{% macro _changes_after_commit(node) %}
  {% set hooks = dbt_odcs._users_hooks(dbt_odcs._hooks_of(node, 'post')) %}
  {% set lasting = hooks | rejectattr('transaction') if dbt_odcs._warehouse().transactional_ddl else hooks %}
  {% do return(hooks and dbt_odcs._changes_rows(node, lasting | map(attribute='sql') | join(';\n'))) %}
{% endmacro %}


{#- Whether the build's transaction is still open. A hook or a macro may have committed it. After a commit each
    statement gets a new transaction id, so this asks for the id twice. -#}
{% macro _in_transaction() %}
  {% set ask = dbt_odcs._warehouse().transaction_id %}
  {% do return(not ask or run_query(ask).rows[0][0] == run_query(ask).rows[0][0]) %}
{% endmacro %}
