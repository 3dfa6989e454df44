{% macro expressions(table, columns) %}
  {% set nested = adapter.get_columns_in_relation(table.incorporate(path={'identifier': 'nested'})) %}
  {% set by_month = adapter.parse_partition_by({'field': 'at', 'data_type': 'timestamp', 'granularity': 'month'}) %}
  {% set by_day = adapter.parse_partition_by({'field': 'sold_on'}) %}
  {% set by_tens = adapter.parse_partition_by({'field': 'id', 'data_type': 'int64', 'range': {'start': 0, 'end': 90, 'interval': 10}}) %}
  {% set declared = {'a.b': {'name': 'a.b', 'data_type': 'int64'}, 'a': {'name': 'a', 'data_type': 'array'}} %}
  {% do adapter.update_columns(table, {'shop': {'description': 'Where it was sold'}}) %}
  {% do return([
    target.project, target.dataset, table.project, table.dataset, table.can_be_renamed, columns[0].quoted, columns[0].literal(7),
    nested | map(attribute='dtype') | list, nested | map(attribute='mode') | list, nested | map(attribute='data_type') | list,
    nested[1].fields | map(attribute='name') | list, nested[1].flatten() | map(attribute='name') | list,
    by_month.render(), by_month.render_wrapped('t'), by_day.render(), by_day.render_wrapped(), by_tens.render_wrapped('t'),
    by_day.data_type_for_partition(), adapter.is_replaceable(table, none, none), adapter.is_replaceable(table, by_day, none),
    adapter.nest_column_data_types(declared).a.data_type, adapter.get_dataset_location(table),
    adapter.get_relation(target.project, 'hidden', 'anything'),
  ]) %}
{% endmacro %}

{% macro bigquery__get_insert_overwrite_merge_sql(target, source, dest_columns, predicates, include_sql_header) %}
  {% do seen('overwrite of ' ~ model.name) %}
  {% do return(dbt.default__get_insert_overwrite_merge_sql(target, source, dest_columns, predicates, include_sql_header)) %}
{% endmacro %}
