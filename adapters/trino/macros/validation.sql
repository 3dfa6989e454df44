{# How `rabbet validate` binds a query without running it. #}

{% macro trino__rabbet_describe_query(sql) %}
  {% do return(adapter.get_result_columns('select * from (\n%s\n) as rabbet_query limit 0' % sql)) %}
{% endmacro %}

{% macro trino__rabbet_table_words() %}{% do return(['tablesample', '$path', '$file_modified_time']) %}{% endmacro %}
