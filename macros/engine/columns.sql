{#- Maps the name of each of a relation's live columns to its type, as the warehouse spells it. Tests run after the
    table is built, so they share a cached answer. The gate always asks again. -#}
{% macro _live_columns(relation) %}
  {% set table = dbt_odcs._unfiltered(relation) %}
  {% set known = dbt_odcs._cache().columns if model and model.resource_type == 'test' else {} %}
  {% set columns = known.get(table)
    or (not table.startswith('__dbt__cte__') and adapter.dispatch('_describe', 'dbt_odcs')(table))
    or dbt_odcs._refuse_missing_table(table) %}
  {% do known.update({table: columns}) %}
  {% do return(columns) %}
{% endmacro %}


{% macro _refuse_missing_table(table) %}
  {% set folds = dbt_odcs._warehouse().folds_to %}
  {% set hint = ' ' ~ target.type ~ ' reads a name without quotes in ' ~ folds ~ ' case: if the name has both cases, '
    ~ "write it exactly, and set the contract's `dbt` option `quote: true`." if folds %}
  {% do exceptions.raise_compiler_error(
    'dbt_odcs cannot test an ephemeral model, as it has no table. Build it as a view.'
    if table.startswith('__dbt__cte__') else 'The table ' ~ table ~ ' does not exist.' ~ hint) %}
{% endmacro %}


{#- Returns the table itself, without the subquery that a `where` config, --empty or --sample wraps around it. -#}
{% macro _unfiltered(relation) %}
  {% set inner = modules.re.match('(?s)(?:\\(select \\* from )+((?:"[^"]*"|`[^`]*`|[^\\s"`])+)',
    relation | string | trim) %}
  {% do return(inner.group(1) if inner else relation | string) %}
{% endmacro %}


{#- A type's family. A number also has its `scale` and, in steps of that scale, its `range`; a container has
    its parts. -#}
{% macro _parse_type(warehouse, text) %}
  {% set re, text = modules.re, text | trim %}
  {% if dbt_odcs._full_match('.+\\[\\d*\\]|(array|map|struct|row)\\s*[(<].*[)>]', text | lower) %}
    {% do return(dbt_odcs._parse_container(warehouse, text)) %}
  {% endif %}
  {% set name = re.sub('\\s*\\(.*?\\)', '', text | lower) %}
  {% set sizes = re.findall('\\d+', text.partition('(')[2]) | map('int') | list %}
  {% set bits = warehouse.integer_bits.get(name[1:] if name.startswith('u') else name) %}
  {% if bits %}
    {#- Computed in steps that each fit a signed 128-bit integer, which is the limit on dbt v2. #}
    {% set highest = 2 ** (bits - 2) - 1 + 2 ** (bits - 2) %}
    {% set range = [0, 2 * highest + 1] if name.startswith('u') else [-1 - highest, highest] %}
    {% do return({'family': 'integer', 'text': text, 'scale': 0, 'range': range}) %}
  {% endif %}
  {% set type = {'family': warehouse.families.get(name, 'other'), 'text': text, 'name': name, 'sizes': sizes} %}
  {% if type.family == 'decimal' and sizes and '-' not in text %}
    {% do type.update(scale=sizes[1] or 0, range=[1 - 10 ** sizes[0], 10 ** sizes[0] - 1]) %}
  {% endif %}
  {% do return(type) %}
{% endmacro %}


{% macro _parse_container(warehouse, text) %}
  {% if text.endswith(']') %}
    {% do return({'family': 'array', 'text': text, 'item': dbt_odcs._parse_type(warehouse, text.rpartition('[')[0])}) %}
  {% endif %}
  {% set container = dbt_odcs._full_match('(\\w+)\\s*[(<](.*)[)>]', text) %}
  {% set kind, parts = container.group(1) | lower, dbt_odcs._split_parts(container.group(2)) %}
  {% if kind in ('array', 'map') %}
    {% do return({'family': kind, 'text': text, 'item': dbt_odcs._parse_type(warehouse, parts[-1]),
                  'key': dbt_odcs._parse_type(warehouse, parts[0]) if kind == 'map' else none}) %}
  {% endif %}
  {% set fields = {} %}
  {% for part in parts %}
    {% set field = dbt_odcs._full_match('\\s*(?:"((?:[^"]|"")*)"|`([^`]*)`|([^:(<]+(?=:)|[^\\s:]+))[\\s:]+(.*)',
      part) %}
    {% set name = field.group(1) | replace('""', '"') if field.group(1) else field.group(2) or field.group(3) %}
    {% do fields.update({name: dbt_odcs._parse_type(warehouse, field.group(4))}) %}
  {% endfor %}
  {% do return({'family': 'struct', 'text': text, 'fields': fields}) %}
{% endmacro %}


{% macro _split_parts(text) %}
  {% set state = namespace(depth=0, parts=['']) %}
  {% for token in modules.re.findall('"[^"]*"|`[^`]*`|\'[^\']*\'|[(<>),]|[^(<>),"`\']+', text) %}
    {% set state.depth = state.depth + (token in ('(', '<')) - (token in (')', '>')) %}
    {% do state.parts.append('' if token == ',' and not state.depth else state.parts.pop() ~ token) %}
  {% endfor %}
  {% do return(state.parts) %}
{% endmacro %}
