{% macro expressions(table, columns) %}
  {% set dressed = adapter.get_columns_in_relation(table.incorporate(path={'identifier': 'dressed'})) %}
  {% do return([
    table.can_on_cluster, table.should_on_cluster, api.Relation.create(schema='a', identifier='b', can_on_cluster=true, can_exchange=true),
    target.host, target.cluster, dressed | map(attribute='data_type') | list, dressed | map(attribute='dtype') | list,
    dressed | map(attribute='is_nullable') | list, dressed | map(attribute='is_low_cardinality') | list,
    adapter.is_before_version('22.7'), adapter.is_at_or_after_version('22.7.1'), adapter.get_clickhouse_cluster_name(),
    adapter.get_clickhouse_local_suffix(), adapter.get_clickhouse_local_db_prefix(), adapter.should_on_cluster(),
    adapter.get_model_query_settings({'config': {}}),
    clickhouse_s3source(bucket='b.example.com', path='sales/*.csv', fmt='CSV', structure=['id Int8'], role_arn='reader') | trim,
    run_query('select ' ~ dbt.replace("'banana'", 'a', 'o'))[0][0],
    run_query("select sorting_key from system.tables where database = '%s' and name = 'resorted'" % target.schema)[0][0],
  ]) %}
{% endmacro %}

{% macro ttl_config(label) %}{% if model.name == 'plain_table' %}{% do seen('ttl of ' ~ model.name) %}{% endif %}{% endmacro %}
