{#- Returns the warehouse's SQL templates, as a dictionary. Each warehouse's file lists only what differs from this one.
    A "collection" is what the templates `any`, `count` and `repeats` take: an array, or a set-returning call.
    `float_epoch` is a faster way to get a time's seconds as a double than a cast of `epoch`.
    `in_few_groups` wraps rows that are grouped by period. Postgres would expect a group for each time, and sort
    them all on disk, so it gets a union, of which it has no statistics.
    `without_jit` wraps a statement with long expressions on few rows, which Postgres would take seconds to compile.
    `catalog_spellings` has the catalog's names for common types, which saves a query to look them up. -#}
{% macro _warehouse() %}
  {% set cache = dbt_odcs._cache() %}
  {% if 'warehouse' not in cache %}
    {% set own = dict(adapter.dispatch('_templates', 'dbt_odcs')(), **dbt_odcs._engine_limits()) %}
    {% do cache.setdefault('warehouse', dict(own, rolls_back=own.transactions and not own.skips_begin)) %}
  {% endif %}
  {% do return(cache.warehouse) %}
{% endmacro %}


{% macro default___templates() %}
  {% do exceptions.raise_compiler_error('dbt_odcs does not support the adapter ' ~ target.type) %}
{% endmacro %}


{% macro _standard_templates() %}
  {% do return({
    'quote': '"',
    'escapes': [("'", "''")],
    'folds_to': none,
    'max_aggregates': 10000,
    'float_epoch': none,
    'in_few_groups': '{0}',
    'without_jit': '{0}',
    'count_where': 'count(case when {0} then 1 end)',
    'families': {
      'varchar': 'text', 'character varying': 'text', 'text': 'text', 'string': 'text', 'char': 'text',
      'character': 'text',
      'bpchar': 'text', 'citext': 'text', 'uuid': 'uuid', 'boolean': 'boolean', 'bool': 'boolean',
      'blob': 'binary', 'bytea': 'binary', 'binary': 'binary', 'varbinary': 'binary', 'bytes': 'binary',
      'decimal': 'decimal', 'numeric': 'decimal', 'number': 'decimal',
      'float': 'float', 'real': 'float', 'double': 'float', 'double precision': 'float', 'float64': 'float',
      'date': 'date', 'time': 'time', 'time without time zone': 'time', 'time with time zone': 'timetz',
      'timestamp': 'timestamp', 'timestamp without time zone': 'timestamp', 'timestamp_ntz': 'timestamp',
      'timestamp_s': 'timestamp', 'timestamp_ms': 'timestamp', 'timestamp_ns': 'timestamp',
      'timestamp with time zone': 'timestamptz', 'json': 'json', 'jsonb': 'json',
    },
    'type_aliases': [],
    'catalog_spellings': {},
    'integer_bits': {'tinyint': 8, 'smallint': 16, 'int': 32, 'integer': 32, 'bigint': 64, 'int64': 64, 'hugeint': 128},

    'text': 'cast({0} as varchar)',
    'text_of': {},
    'address_text': 'cast({0} as varchar)',
    'length': 'length({0})',
    'bytes': 'octet_length({0})',
    'end_of_text': '$',
    'is_null': '{0} is null',
    'comparable': {},
    'tuple': '({0})',

    'double': 'double precision',
    'any_number': 'double precision',
    'long_number': '{0}',
    'longest_decimal': 100000,
    'is_nan': {},
    'widens_floats': false,
    'remainder': 'mod({0}, {1})',
    'as_decimal': 'try_cast(cast({0} as varchar) as decimal(38, {1}))',

    'time_of_text': {
      'date': 'cast({0} as date)', 'time': 'cast({0} as time)', 'timetz': 'cast({0} as time with time zone)',
      'timestamp': 'cast({0} as timestamp)', 'timestamptz': 'cast({0} as timestamp with time zone)',
    },
    'time_literal': {},
    'date_as_timestamp': 'cast({0} as timestamp)',
    'full_range': {},

    'field': '({0}).{1}',
    'items': '{0}',
    'item': '{0}',
    'array_size': 'cardinality({0})',
    'map_keys': 'map_keys({0})',
    'map_values': 'map_values({0})',
    'flat_arrays': false,
    'json': none,

    'transactions': false,
    'skips_begin': false,
    'transactional_ddl': false,
    'strategies': {'default': 'merge', 'microbatch': 'by_time'},
    'batch_time': "timestamp '{0}'",
    'stage': 'table',
    'rename': 'alter table {0} rename to {1}',
    'row_text': {},
  }) %}
{% endmacro %}


{#- Maps the name of each column to its exact type. `table` is the table's name as rendered SQL. -#}
{% macro default___describe(table) %}
  {% set columns = {} %}
  {% for row in run_query('describe ' ~ table).rows %}{% do columns.update({row[0]: row[1]}) %}{% endfor %}
  {% do return(columns) %}
{% endmacro %}


{#- Makes the templates strip a column's collation, under which an enum may ignore case and a pattern may be refused. It
    is called only after a collation has been seen, because older engines lack the function. -#}
{% macro _drop_collations(plain) %}
  {% do dbt_odcs._warehouse().text_of.update(text="collate({0}, '" ~ plain ~ "')") %}
{% endmacro %}


{#- Returns the standard spelling of each of these types, or none for a type that the warehouse does not know. -#}
{% macro default___canonical_types(types) %}
  {% set aliases, canonical = dbt_odcs._warehouse().type_aliases, [] %}
  {% for type in types %}
    {% do canonical.append(modules.re.sub('["`]|(?<=[,:]) ', '', type | lower)) %}
    {% for pattern, name in aliases %}
      {% do canonical.append(modules.re.sub('\\b(?:' ~ pattern ~ ')(?![\\w:])', name, canonical.pop())) %}
    {% endfor %}
  {% endfor %}
  {% do return(canonical) %}
{% endmacro %}


{#- A field's name as the second argument of the template `json.field`. -#}
{% macro _json_key(name) %}
  {% do return(adapter.dispatch('_json_key', 'dbt_odcs')(name)) %}
{% endmacro %}


{% macro default___json_key(name) %}
  {% do return(name) %}
{% endmacro %}


{% macro default___create_side_table(table, select, header, is_stage, options='') %}
  {% set kind = dbt_odcs._warehouse().stage if is_stage else 'table' %}
  {% set sql = header ~ '\ncreate ' ~ kind ~ ' ' ~ table ~ ' ' ~ options ~ ' as (\n' ~ select ~ '\n)' %}
  {% set sql = sql ~ '; analyze ' ~ table if is_stage and dbt_odcs._warehouse().analyzes_stage else sql %}
  {% set job = dbt_odcs._running_job() if target.type in ('postgres', 'duckdb') %}
  {% if job and job.is_protected and dbt_odcs._has_sensitive(job.node) %}
    {% do dbt_odcs._create_quietly(job, sql, header ~ '\ndescribe (\n' ~ select ~ '\n)') %}
  {% else %}
    {% do dbt_odcs._execute(sql) %}
  {% endif %}
{% endmacro %}


{#- Returns a condition that is true for an old row that insert_overwrite removes. That is a row in a partition or
    cluster that has new rows, or any row if the table has neither. Without `replace on`, a Databricks cluster replaces
    only by partition, and a SQL warehouse replaces the whole table. -#}
{% macro default___overwritten(config, arriving) %}
  {% set is_cluster, replaces_on = dbt_odcs._databricks_compute() %}
  {% set columns = ((is_cluster or replaces_on) and config.get('partition_by'))
    or (replaces_on and config.get('liquid_clustered_by')) %}
  {% do return(dbt_odcs._is_among([columns] if columns is string else columns, arriving, nulls_match=true) if columns
    else 'true') %}
{% endmacro %}


{% macro default___table_names(schema) %}
  {% do return(list_relations_without_caching(schema).rows | map(attribute='name') | list) %}
{% endmacro %}


{#- Whether single rows can be deleted from this table of a model with that config. -#}
{% macro default___can_delete(table, config) %}
  {% do return(true) %}
{% endmacro %}
