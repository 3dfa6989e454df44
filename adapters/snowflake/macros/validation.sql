{# How `rabbet validate` binds a query without running it. #}

{% macro snowflake__rabbet_describe_query(sql) %}
  {% set columns = adapter.get_result_columns(get_empty_subquery_sql(sql)) %}
  {% for column in columns if column.data_type == 'FIXED' %}{% do column.update(data_type='NUMBER') %}{% endfor %}
  {% do return(columns) %}
{% endmacro %}

{% macro snowflake__rabbet_table_words() %}{% do return(['tablesample', 'sample', 'at', 'before', 'changes']) %}{% endmacro %}
