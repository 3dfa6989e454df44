{# How `rabbet validate` binds a query without running it. #}

{% macro clickhouse__rabbet_describe_query(sql) %}
  {% set columns = [] %}
  {% for row in run_query('describe (\n%s\n)' % sql) %}{% do columns.append(dict(name=row[0], data_type=row[1])) %}{% endfor %}
  {% do return(columns) %}
{% endmacro %}

{# A cast of null would make each type `Nullable`, which some functions refuse. #}
{% macro clickhouse__rabbet_stand_in_sql(columns) -%}
select * from null({{ rabbet_literal(columns | map('join', ' ') | join(', ')) }})
{%- endmacro %}

{% macro clickhouse__rabbet_table_words() %}{% do return(['final', 'sample', 'prewhere', '_part', '_partition_id']) %}{% endmacro %}
