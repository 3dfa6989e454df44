{% macro expressions(table, columns) %}
  {% set streamed = load_relation_with_metadata(table.incorporate(path={'identifier': 'streamed'})) %}
  {% set described = run_query('describe table extended %s.precomputed' % table.without_identifier()) %}
  {% do return([
    target.http_path, target.catalog, table.is_delta, table.is_iceberg, table.is_hive_metastore(), table.metadata.Provider,
    api.Relation.create('hive_metastore', 'a', 'b').is_hive_metastore(), streamed.type, streamed.is_streaming_table,
    adapter.is_cluster(), adapter.compare_dbr_version(17, 1), adapter.has_dbr_capability('replace_on'),
    adapter.has_dbr_capability('streaming_table_json_metadata'), adapter.resolve_file_format({'table_format': 'iceberg'}),
    adapter.get_behavior_flag_no_warn('use_materialization_v2'), columns[0].quoted,
    described.rows | selectattr(0, 'eq', 'Refresh Schedule') | map(attribute=1) | list,
    run_query_as('show tblproperties %s.dressed' % table.without_identifier(), 'properties').rows | map('join', '=') | list,
    run_query('select ' ~ dbt.split_part("'a-b'", "'-'", 2))[0][0],
  ]) %}
{% endmacro %}

{% macro optimize(relation) %}{% if model.name == 'plain_table' %}{% do seen('upkeep of ' ~ model.name) %}{% endif %}{% endmacro %}
