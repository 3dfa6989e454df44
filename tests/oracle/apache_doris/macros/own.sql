{% macro expressions(table, columns) %}
  {% set view = adapter.get_relation(target.database, target.schema, 'constant') %}
  {% do return([table.database, view.type, run_query('show create materialized view ' ~ view)[0][1], dbt.current_timestamp() | trim]) %}
{% endmacro %}
