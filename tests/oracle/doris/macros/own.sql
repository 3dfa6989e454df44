{% macro expressions(table, columns) %}
  {% do return([
    target.host, target.username, not table.database, columns[0].quoted, catalog_source('hive', 'raw', 'events'),
  ]) %}
{% endmacro %}

{% macro doris__snapshot_hash_arguments(args) %}{% do seen('hash') %}{{ dbt.doris__snapshot_hash_arguments(args) }}{% endmacro %}
