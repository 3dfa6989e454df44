{% macro expressions(table, columns) %}
  {% set iceberg = adapter.get_relation(target.database, target.schema, 'iceberg') %}
  {% set dynamic = adapter.get_relation(target.database, target.schema, 'dynamic') %}
  {% do return([
    target.account, target.warehouse, target.client_session_keep_alive,
    table.table_format, table.is_iceberg_format, table.get_ddl_prefix_for_alter(), make_temp_relation(table),
    iceberg.table_format, iceberg.is_iceberg_format, iceberg.get_ddl_prefix_for_alter(), dynamic.type, dynamic.is_dynamic_table,
    run_query("show dynamic tables like 'DYNAMIC' in schema " ~ dynamic.without_identifier())[0]['target_lag'],
    run_query('show grants on %s.dressed' % table.without_identifier()).rows | map('join', ' ') | list,
    table.can_be_renamed, columns[0].quoted, columns[0].is_array(), api.Column('tags', 'ARRAY').is_array(), api.Column('word', 'text').data_type,
    adapter.get_relation(target.database, 'hidden', 'anything'), adapter.check_schema_exists(target.database, target.schema),
  ]) %}
{% endmacro %}

{% macro dbt_snowflake_get_tmp_relation_type(strategy, unique_key, language) %}
  {% set kind = dbt.dbt_snowflake_get_tmp_relation_type(strategy, unique_key, language) %}
  {% if is_incremental() %}{% do seen('staging of ' ~ model.name, kind) %}{% endif %}
  {% do return(kind) %}
{% endmacro %}

{% macro snowflake__create_table_info_schema_sql(relation, compiled_code) %}
  {% do seen('creation of ' ~ model.name) %}
  {% do return(dbt.snowflake__create_table_info_schema_sql(relation, compiled_code)) %}
{% endmacro %}
