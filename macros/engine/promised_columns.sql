{#- Each promised column with the `live_name` and `live_type` of the table's column of that name. It also says
    whether the two types are the `same`, or the live one at least `fits` the promise. -#}
{% macro _paired_columns(node, live, given=none) %}
  {% set warehouse, unclaimed, names = dbt_odcs._warehouse(), dict(live), live | list | reverse | list %}
  {% set folds, folded, unlike = warehouse.folds_to, dict(zip(names | map('lower'), names)), [] %}
  {% set pairs = dbt_odcs._promised_columns(warehouse, node, given) %}
  {% for pair in pairs %}
    {% set name = pair.name if pair.name in live or (pair.quoted and folds)
      else pair.name | upper if folds == 'upper' else pair.name | lower if folds else folded.get(pair.name | lower) %}
    {% set found = unclaimed.pop(name, none) %}
    {% set base, bracket, sizes = (pair.type or '').lower().partition('(') %}
    {% set spelled = warehouse.catalog_spellings.get(base, base) ~ bracket ~ sizes | replace(', ', ',') %}
    {% set same = found is not none and (not pair.type or found | lower in (spelled, pair.type | lower)) %}
    {% do pair.update(live_name=none if found is none else name, live_type=found, same=same, fits=same) %}
    {% do unlike.append(pair) if found is not none and not same %}
  {% endfor %}
  {% do dbt_odcs._compare_types(warehouse, node, unlike) if unlike %}
  {% do return(pairs) %}
{% endmacro %}


{#- Sets `same` and `fits` for pairs whose types are spelled differently. -#}
{% macro _compare_types(warehouse, node, pairs) %}
  {% set types = [] %}
  {% for pair in pairs %}{% do types.extend([pair.type, pair.live_type, pair.other_type] | select) %}{% endfor %}
  {% set canonical = dbt_odcs._canonical(types) %}
  {#- Only a table that dbt creates from the contract has exactly its types. #}
  {% set is_enforced = (node.config.get('contract') or {}).get('enforced') %}
  {% set exact = is_enforced and node.config.get('materialized') in ('table', 'incremental') %}
  {% for pair in pairs %}
    {% set wanted, found = canonical[pair.type], canonical[pair.live_type] %}
    {% set same = wanted == found or (true if pair.other_type and canonical[pair.other_type] == found else false) %}
    {% do pair.update(same=same, fits=same or dbt_odcs._type_fits(warehouse, wanted, found, exact, pair.is_guessed)) %}
  {% endfor %}
{% endmacro %}


{#- Returns the standard spelling of each type. The answers are cached for the run, except for types that the warehouse
    did not know. -#}
{% macro _canonical(types) %}
  {% set known = dbt_odcs._cache().canonical_types %}
  {% set unknown = types | unique(case_sensitive=true) | reject('in', known) | list %}
  {% set answers = adapter.dispatch('_canonical_types', 'dbt_odcs')(unknown) if unknown else [] %}
  {% set canonical = known.copy() %}
  {% for type, answer in zip(unknown, answers) %}
    {% do canonical.update({type: answer}) %}
    {% do known.update({type: answer} if answer else {}) %}
  {% endfor %}
  {% do return(canonical) %}
{% endmacro %}


{#- Returns the promised columns, from `given`, which maps names to types, or else from the node's own YAML. -#}
{% macro _promised_columns(warehouse, node, given) %}
  {% set columns, quote = [], warehouse.quote %}
  {% for name, type in (given.items() if given is mapping else []) %}
    {% do columns.append({'name': name, 'type': type}) %}
  {% endfor %}
  {% for column in node.columns.values() if not given %}
    {% set facts = dbt_odcs._column_facts(column) if column.meta or (column.config and column.config.meta) else {} %}
    {% do columns.append({
      'name': column.name | replace(quote * 2, quote), 'type': column.data_type or none, 'quoted': column.quote,
      'entry': column, 'is_guessed': facts.type_guessed, 'other_type': facts.or_type and facts.or_type[target.type],
    }) if not facts.unlisted %}
  {% endfor %}
  {% do return(columns or exceptions.raise_compiler_error(
    '`columns` of dbt_odcs.contract_drift maps names to types, as in {id: integer}' if given
    else 'dbt_odcs.contract_drift needs `columns`, or columns in the YAML of ' ~ node.name)) %}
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
    {#- Hand-written YAML may give a container type without its parts. BigQuery's `record` may also be an array of
        structs. #}
    {% do return(wanted_text == found.family
      or (found.family == 'array' and wanted_text == 'struct' and found.item.family == 'struct')) %}
  {% elif wanted.family == 'text' and found.family == 'text' %}
    {#- A view or a source may leave a length to the maxLength check. #}
    {% do return(not (wanted.sizes or found.sizes) or not (exact or (wanted.sizes and found.sizes))) %}
  {% endif %}
  {% set alike = {
    'text': ['uuid', 'other'], 'float': ['integer', 'decimal'], 'decimal': ['integer', 'float'],
    'integer': ['decimal'] if not found.scale else [], 'timestamp': ['timestamptz'], 'time': ['timetz'],
    'json': ['array', 'struct', 'map', 'other'], 'array': ['json'], 'struct': ['json', 'map'],
    'map': ['json', 'struct'],
  } %}
  {% do return(guessed and not exact
    and (found.family == wanted.family or found.family in alike.get(wanted.family, []))) %}
{% endmacro %}
