{#- What this dbt cannot do, whatever the warehouse can. It overrides the warehouse's templates. -#}
{% macro _engine_limits() %}
  {% do return({'transactions': false, 'transactional_ddl': false} if dbt_odcs._is_v2() else {}) %}
{% endmacro %}


{#- Whether a pre-hook can change the `data_type` that dbt's model contract then asks for. -#}
{% macro _can_retype_columns() %}
  {% do return(not dbt_odcs._is_v2()) %}
{% endmacro %}


{#- Whether `tojson` writes what Python does. That of v2 sorts only the outermost keys. -#}
{% macro _sorts_json_keys() %}
  {% do return(not dbt_odcs._is_v2()) %}
{% endmacro %}


{% macro _redshift_skips_begin() %}
  {% do return(not dbt_odcs._is_v2() and target.autocommit
    and adapter.config.flags.get('redshift_skip_autocommit_transaction_statements')) %}
{% endmacro %}


{#- Whether the model runs on a cluster, and whether insert_overwrite uses `replace on` there. Other adapters count as a
    cluster without it. On v2 no method of `adapter` is `defined`, so this goes by the adapter's name. -#}
{% macro _databricks_compute() %}
  {% if target.type != 'databricks' or (not dbt_odcs._is_v2() and adapter.has_dbr_capability is undefined) %}
    {% do return((true, false)) %}
  {% elif adapter.is_cluster() %}
    {% do return((true, adapter.has_dbr_capability('replace_on'))) %}
  {% endif %}
  {% do return((false, adapter.behavior.use_replace_on_for_insert_overwrite.no_warn)) %}
{% endmacro %}
