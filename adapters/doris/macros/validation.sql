{# How `rabbet validate` binds a query without running it. #}

{% macro doris__rabbet_describe_query(sql) %}
  {% set columns = adapter.get_result_columns('select * from (\n%s\n) as rabbet_query limit 0' % sql) %}
  {% for column in columns %}{% do column.update(data_type={'null': 'text', 'blob': 'text', 'bit': 'boolean'}.get(column.data_type, column.data_type)) %}{% endfor %}
  {% do return(columns) %}
{% endmacro %}

{% macro doris__rabbet_table_words() %}{% do return(['tablesample', 'tablet']) %}{% endmacro %}
