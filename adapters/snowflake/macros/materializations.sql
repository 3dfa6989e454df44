{# Where seeds, snapshots and incremental models differ on Snowflake. #}

{% macro snowflake__rabbet_default_strategy(unique_key) %}{% do return('merge') %}{% endmacro %}

{% macro snowflake__rabbet_null_safe_equal(left, right) %}{{ left }} is not distinct from {{ right }}{% endmacro %}

{% macro snowflake__get_incremental_insert_overwrite_sql(arg_dict) %}
  {% do return(adapter.dispatch('insert_overwrite_get_sql', 'dbt')(*rabbet_batch_arguments(arg_dict)[:4])) %}
{% endmacro %}

{% macro snowflake__insert_overwrite_get_sql(target, source, unique_key, dest_columns) %}
  {% do return(rabbet_upsert_sql('insert_overwrite', target, source, unique_key, dest_columns, none)) %}
{% endmacro %}

{% macro snowflake__snapshot_merge_sql(target, source, insert_cols) -%}
  {{ rabbet_merge_snapshot(target, source, insert_cols) }}
{%- endmacro %}

{% macro snowflake__snapshot_get_time() %}to_timestamp_ntz({{ current_timestamp() }}){% endmacro %}

{% macro snowflake__snapshot_string_as_time(timestamp) %}to_timestamp_ntz({{ rabbet_literal(timestamp) }}){% endmacro %}

{% macro snowflake__rabbet_seed_table_sql(relation, rows) -%}
create {{ snowflake_table_kind() }} {{ relation }} {{ rabbet_seed_columns(rows) }}
{%- endmacro %}

{# A seed whose columns change gets a new table. Unless that was asked for, it must be no more open than the old one. #}
{% macro snowflake__rabbet_rebuild_seed(relation, rows) %}
  {% set existing = load_cached_relation(relation) %}
  {% if not existing or should_full_refresh() %}{% do return(dbt.default__rabbet_rebuild_seed(relation, rows)) %}{% endif %}
  {% do snowflake_refuse_loss_of_policy(existing, 'Alter the table, or use --full-refresh.') %}
  {% if rabbet_project_loads_seeds() %}{% do return(dbt.default__rabbet_rebuild_seed(relation, rows)) %}{% endif %}
  {% set fresh, creation, loading = rabbet_load_seed_aside(relation, rows) %}
  {% do run_query('create or replace %s %s copy grants as select * from %s' % (snowflake_table_kind(), relation, fresh)) %}
  {% do adapter.drop_relation(fresh) %}
  {% do return((creation, loading)) %}
{% endmacro %}

{# Rows that stay until the load has worked are replaced by `load_csv_rows`. #}
{% macro snowflake__reset_csv_table(model, full_refresh, old_relation, agate_table) %}
  {% if full_refresh or not agate_table | length or adapter.is_overridden(['load_csv_rows']) %}
    {% do return(default__reset_csv_table(model, full_refresh, old_relation, agate_table)) %}
  {% endif %}
  {% do return('') %}
{% endmacro %}

{% macro snowflake__load_csv_rows(model, agate_table) %}
  {% if not load_cached_relation(this) %}{% do return(default__load_csv_rows(model, agate_table)) %}{% endif %}
  {# On Snowflake a `truncate` is part of the transaction, as is each way of loading. #}
  {% do run_query('begin') %}
  {% do run_query('truncate table ' ~ this) %}
  {% set loading = default__load_csv_rows(model, agate_table) %}
  {% do run_query('commit') %}
  {% do return(loading) %}
{% endmacro %}
