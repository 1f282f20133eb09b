{#- Returns the features that this version of dbt lacks, whatever the warehouse supports. They override the warehouse's
    templates. -#}
{% macro _engine_limits() %}
  {% do return({'transactions': false, 'transactional_ddl': false} if dbt_odcs._is_v2() else {}) %}
{% endmacro %}


{#- Whether a pre-hook can change the `data_type` that dbt's model contract then asks for. -#}
{% macro _can_retype_columns() %}
  {% do return(not dbt_odcs._is_v2()) %}
{% endmacro %}


{#- Whether `tojson` sorts keys as Python does. On v2 it sorts only the outermost keys. -#}
{% macro _sorts_json_keys() %}
  {% do return(not dbt_odcs._is_v2()) %}
{% endmacro %}


{% macro _redshift_skips_begin() %}
  {% do return(not dbt_odcs._is_v2() and target.autocommit
    and adapter.config.flags.get('redshift_skip_autocommit_transaction_statements')) %}
{% endmacro %}


{#- Whether the model runs on a cluster, and whether insert_overwrite uses `replace on` there. Other adapters count as a
    cluster without `replace on`. It checks the adapter's name, because on v2 `is defined` is false for every method of
    `adapter`. -#}
{% macro _databricks_compute() %}
  {% if target.type != 'databricks' or (not dbt_odcs._is_v2() and adapter.has_dbr_capability is undefined) %}
    {% do return((true, false)) %}
  {% elif adapter.is_cluster() %}
    {% do return((true, adapter.has_dbr_capability('replace_on'))) %}
  {% endif %}
  {% do return((false, adapter.behavior.use_replace_on_for_insert_overwrite.no_warn)) %}
{% endmacro %}
