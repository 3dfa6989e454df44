{# How `rabbet validate` binds a query without running it. #}

{% macro redshift__rabbet_describe_query(sql) %}
  {% set columns = adapter.get_result_columns('select * from (\n%s\n) as rabbet_query limit 0' % sql) %}
  {# The protocol gives only the number of a type that is not built in. #}
  {% for column in columns if not column.data_type %}
    {% do column.update(data_type=run_query('select format_type(%d, null)' % column.type_code)[0][0]) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}
