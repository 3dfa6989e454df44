{# The methods that dbt-duckdb's `adapter` has. #}

{% macro duckdb_catalog_type(database) %}
  {% if not (execute and database) %}{% do return('duckdb') %}{% endif %}
  {% set found = run_query('select type from duckdb_databases() where lower(database_name) = lower(%s)' % rabbet_literal(database)) %}
  {% do return(found[0][0] | lower if found | length else 'duckdb') %}
{% endmacro %}

{% macro duckdb_is_native(relation) %}{% do return(duckdb_catalog_type(relation and relation.database) == 'duckdb') %}{% endmacro %}

{% macro duckdb__adapter_is_ducklake(relation) %}
  {% do return(duckdb_catalog_type(relation and relation.database) == 'ducklake') %}
{% endmacro %}

{% macro duckdb__adapter_is_motherduck() %}{% do return((target.path or '').startswith(('md:', 'motherduck:'))) %}{% endmacro %}

{% macro duckdb__adapter_catalog_supports_rename(relation) %}{% do return(duckdb_is_native(relation)) %}{% endmacro %}
{% macro duckdb__adapter_catalog_supports_drop_cascade(relation) %}{% do return(duckdb_is_native(relation)) %}{% endmacro %}
{% macro duckdb__adapter_catalog_rebuilds_indexes_on_alter(relation) %}{% do return(duckdb_is_native(relation)) %}{% endmacro %}
{% macro duckdb__adapter_catalog_supports_foreign_keys(database) %}{% do return(duckdb_catalog_type(database) == 'duckdb') %}{% endmacro %}

{# rabbet builds in every catalog in one way: in a transaction, from a temporary table, and with no layout. #}
{% macro duckdb__adapter_catalog_supports_transactions(relation) %}{% do return(true) %}{% endmacro %}
{% macro duckdb__adapter_catalog_supports_native_partitioned_by(relation) %}{% do return(false) %}{% endmacro %}
{% macro duckdb__adapter_uses_remote_temp_schema(relation) %}{% do return(false) %}{% endmacro %}
{% macro duckdb__adapter_use_ducklake_table_workarounds(relation) %}{% do return(false) %}{% endmacro %}

{% macro duckdb__adapter_disable_transactions() %}{% do return(not adapter.capability('transactional_ddl')) %}{% endmacro %}
{% macro duckdb__adapter_ensure_transaction() %}{% do return(adapter.begin()) %}{% endmacro %}
{% macro duckdb__adapter_get_binding_char() %}{% do return(get_binding_char()) %}{% endmacro %}
{% macro duckdb__adapter_batch_id_for_model(model) %}{% do return(model.batch.id if model.batch else '') %}{% endmacro %}
{% macro duckdb__adapter_get_seed_file_path(model) %}{% do return(model.root_path ~ '/' ~ model.original_file_path) %}{% endmacro %}
{% macro duckdb__adapter_location_exists(location) %}{% do return(dbt.location_exists(location)) %}{% endmacro %}
{% macro duckdb__adapter_external_root() %}{% do return(target.external_root) %}{% endmacro %}

{% macro duckdb__adapter_existing_key_constraint_types(relation) %}
  {% set found = run_query(
    "select distinct lower(replace(constraint_type, ' ', '_')) from duckdb_constraints()"
    ~ " where constraint_type in ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY') and %s order by 1" % duckdb_is_table(relation)
  ) if execute else [] %}
  {% do return(found | map('first') | list) %}
{% endmacro %}

{# As in dbt-duckdb, it puts the options in lower case, and adds those that the file's name implies. #}
{% macro duckdb__adapter_external_write_options(write_location, rendered_options) %}
  {% set file = duckdb_file_at(write_location, rendered_options) %}
  {% do rendered_options.clear() %}
  {% do rendered_options.update(file.options) %}
  {% do return(file.write_options) %}
{% endmacro %}

{% macro duckdb__adapter_external_read_location(write_location, rendered_options) %}
  {% do return(duckdb_file_at(write_location, rendered_options).files) %}
{% endmacro %}
