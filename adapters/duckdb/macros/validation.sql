{# How `rabbet validate` binds a query without running it. #}

{% macro duckdb__rabbet_describe_query(sql) %}
  {% set columns = [] %}
  {% for row in run_query('describe select * from (\n%s\n)' % sql) %}
    {# A table stores a bare null as an integer. #}
    {% do columns.append(dict(name=row[0], data_type=row[1] | replace('"NULL"', 'INTEGER'))) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}

{% macro duckdb__rabbet_table_words() %}{% do return(['rowid', 'pivot']) %}{% endmacro %}
