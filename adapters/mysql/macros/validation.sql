{# How `rabbet validate` binds a query without running it. #}

{% macro mysql__rabbet_describe_query(sql) %}
  {% set columns = adapter.get_result_columns('select * from (\n%s\n) as rabbet_query limit 0' % sql) %}
  {% for column in columns %}{% do column.update(data_type={'null': 'text'}.get(column.data_type, column.data_type)) %}{% endfor %}
  {% do return(columns) %}
{% endmacro %}

{% macro mysql__rabbet_table_words() %}{% do return(['index']) %}{% endmacro %}
