{# How `rabbet validate` binds a query without running it. #}

{% macro databricks__rabbet_describe_query(sql) %}
  {% set columns = [] %}
  {% for row in run_query('describe query select * from (\n%s\n)' % sql) %}
    {% do columns.append(dict(name=row[0], data_type=row[1])) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}

{% macro databricks__rabbet_table_words() %}{% do return(['tablesample', 'of', 'stream', '_metadata']) %}{% endmacro %}
