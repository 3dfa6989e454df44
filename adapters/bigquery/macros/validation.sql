{# How `rabbet validate` binds a query without running it. #}

{# A dry run that fails does not say why, so the query is then sent with no rows to read. That is free too. #}
{% macro bigquery__rabbet_describe_query(sql) %}
  {% for schema in bigquery_api('dry_run', sql='%s\nselect * from (\n%s\n)' % (rabbet_sql_header(), sql)) %}
    {% set columns = [] %}
    {% for name, type in adapter.columns_of_schema(schema) %}{% do columns.append(dict(name=name, data_type=type)) %}{% endfor %}
    {% if columns %}{% do return(columns) %}{% endif %}
  {% endfor %}
  {% do return(adapter.get_result_columns(get_empty_subquery_sql(sql))) %}
{% endmacro %}

{% macro bigquery__rabbet_table_words() %}{% do return(['tablesample', 'system_time', '_partitiontime', '_partitiondate']) %}{% endmacro %}
