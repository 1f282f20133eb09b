{#- Each promised column beside the live one of its name: whether their types are the `same`, or at least the live
    one `fits` the promise. -#}
{% macro _paired_columns(node, live, given=none) %}
  {% set warehouse = dbt_odcs._warehouse() %}
  {% set promised = dbt_odcs._promised_columns(warehouse, node, given) %}
  {% set canonical = dbt_odcs._canonical(promised | map(attribute='type') | select | list + live.values() | list) %}
  {#- Only a table that dbt creates from the contract has exactly its types. #}
  {% set exact = (node.config.get('contract') or {}).get('enforced') and node.config.get('materialized') in ('table', 'incremental') %}
  {% set unclaimed, folded, pairs = dict(live), {}, [] %}
  {% for name in live %}{% do folded.setdefault(name | lower, name) %}{% endfor %}

  {% for column in promised %}
    {% set by_rules = {'lower': column.name | lower, 'upper': column.name | upper}.get(warehouse.folds_to or '', folded.get(column.name | lower)) %}
    {% set name = column.name if column.name in live or (column.quoted and warehouse.folds_to) else by_rules %}
    {% set found, wanted = unclaimed.pop(name, none), column.type %}
    {% set other = column.other_type %}
    {% set wanted = other if other and found and dbt_odcs._canonical([other])[other] == canonical[found] else wanted %}
    {% do canonical.update({other: canonical[found]}) if other and wanted == other %}
    {% set same = found is not none and (not wanted or canonical[wanted] == canonical[found]) %}
    {% set fits = same or (found is not none and dbt_odcs._type_fits(
      warehouse, canonical[wanted], canonical[found], exact, column.is_guessed)) %}
    {% do pairs.append(dict(column, live_name=name if found is not none else none, live_type=found, same=same, fits=fits)) %}
  {% endfor %}
  {% do return(pairs) %}
{% endmacro %}


{#- One spelling for each type. The warehouse is asked about a type once in a run, unless it did not know it. -#}
{% macro _canonical(types) %}
  {% set known = dbt_odcs._memory().canonical_types %}
  {% set unknown = types | unique(case_sensitive=true) | reject('in', known) | list %}
  {% set answers = adapter.dispatch('_canonical_types', 'dbt_odcs')(unknown) if unknown else [] %}
  {% set canonical = known.copy() %}
  {% for type, answer in zip(unknown, answers) %}
    {% do canonical.update({type: answer}) %}
    {% do known.update({type: answer} if answer else {}) %}
  {% endfor %}
  {% do return(canonical) %}
{% endmacro %}


{#- From the argument, a mapping of names to types, or else from the node's own YAML. -#}
{% macro _promised_columns(warehouse, node, given) %}
  {% set columns = [] %}
  {% if given and given is not mapping %}
    {% do exceptions.raise_compiler_error('`columns` of dbt_odcs.contract_drift maps names to types, as in {id: integer}') %}
  {% endif %}
  {% for name, type in (given or {}).items() %}{% do columns.append({'name': name, 'type': type}) %}{% endfor %}
  {% for column in node.columns.values() if not given %}
    {% set facts = dbt_odcs._column_facts(column) if column.meta or (column.config and column.config.meta) else {} %}
    {% do columns.append({
      'name': column.name | replace(warehouse.quote * 2, warehouse.quote), 'type': column.data_type or none,
      'quoted': column.quote, 'entry': column, 'is_guessed': facts.type_guessed,
      'other_type': facts.or_type and facts.or_type[target.type],
    }) if not facts.unlisted %}
  {% endfor %}
  {% if not columns %}
    {% do exceptions.raise_compiler_error('dbt_odcs.contract_drift needs `columns`, or columns in the YAML of ' ~ node.name) %}
  {% endif %}
  {% do return(columns) %}
{% endmacro %}


{% macro _column_facts(column) %}
  {% set meta = dict(column.get('meta') or {}, **((column.get('config') or {}).get('meta') or {})) %}
  {% do return(dict(meta.get('odcs') or {}, classification=meta.get('classification'))) %}
{% endmacro %}


{#- Whether a type that is spelled differently still keeps the promise. -#}
{% macro _type_fits(warehouse, wanted_text, found_text, exact, guessed) %}
  {% if wanted_text is none or found_text is none %}{% do return(false) %}{% endif %}
  {% set wanted, found = dbt_odcs._parse_type(warehouse, wanted_text), dbt_odcs._parse_type(warehouse, found_text) %}
  {% if wanted.family == 'array' and found.family == 'array' and not guessed %}
    {% set same_shape = modules.re.findall('\\[\\d+\\]', wanted_text) == modules.re.findall('\\[\\d+\\]', found_text) %}
    {% do return(same_shape and dbt_odcs._type_fits(warehouse, wanted.item.text, found.item.text, exact, guessed)) %}
  {% elif wanted_text in ('struct', 'array', 'map') %}
    {#- YAML that is written by hand may leave the parts out. BigQuery's `record` may be repeated. #}
    {% do return(wanted_text == found.family or (found.family == 'array' and wanted_text == 'struct' and found.item.family == 'struct')) %}
  {% elif wanted.family == 'text' and found.family == 'text' %}
    {#- A view or a source may leave a length to the maxLength check. #}
    {% do return(not (wanted.sizes or found.sizes) or not (exact or (wanted.sizes and found.sizes))) %}
  {% endif %}
  {% set alike = {
    'text': ['uuid', 'other'], 'float': ['integer', 'decimal'], 'decimal': ['integer', 'float'],
    'integer': ['decimal'] if not found.scale else [], 'timestamp': ['timestamptz'], 'time': ['timetz'],
    'json': ['array', 'struct', 'map', 'other'], 'array': ['json'], 'struct': ['json', 'map'], 'map': ['json', 'struct'],
  } %}
  {% do return(guessed and not exact and (found.family == wanted.family or found.family in alike.get(wanted.family, []))) %}
{% endmacro %}
