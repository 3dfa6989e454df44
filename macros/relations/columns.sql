{# Reading and changing columns. #}

{% macro get_columns_in_relation(relation) %}
  {% do return(adapter.dispatch('get_columns_in_relation', 'dbt')(relation)) %}
{% endmacro %}
{% macro default__get_columns_in_relation(relation) %}
  {% set columns = adapter.query_columns(relation) if execute else [] %}
  {% if not (execute and adapter.is_overridden(['sql_convert_columns_in_relation'])) %}{% do return(columns) %}{% endif %}
  {% set rows = [] %}
  {% for it in columns %}{% do rows.append((it.name, it.dtype, it.char_size, it.numeric_precision, it.numeric_scale)) %}{% endfor %}
  {% do return(sql_convert_columns_in_relation(rows)) %}
{% endmacro %}

{# A project's own list of columns can leave out some that take no value, such as generated ones. #}
{% macro rabbet_written_columns(relation) %}
  {% set columns = adapter.get_exact_columns(relation) %}
  {% if not adapter.is_overridden(['get_columns_in_relation', 'sql_convert_columns_in_relation']) %}{% do return(columns) %}{% endif %}
  {% set listed = get_list_of_column_names(adapter.get_columns_in_relation(relation)) | map('lower') | list %}
  {% set kept = [] %}
  {% for column in columns if column.name | lower in listed %}{% do kept.append(column) %}{% endfor %}
  {% do return(kept or columns) %}
{% endmacro %}

{% macro sql_convert_columns_in_relation(table) %}
  {% set converted = [] %}
  {% for fields in table %}{% do converted.append(api.Column(*fields)) %}{% endfor %}
  {% do return(converted) %}
{% endmacro %}

{% macro get_list_of_column_names(columns) %}{% do return(columns | map(attribute='name') | list) %}{% endmacro %}

{% macro get_quoted_csv(column_names) -%}
  {% for name in column_names %}{{ adapter.quote(name) }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}

{% macro get_empty_subquery_sql(select_sql, select_sql_header=none) %}
  {% do return(adapter.dispatch('get_empty_subquery_sql', 'dbt')(select_sql, select_sql_header)) %}
{% endmacro %}
{% macro default__get_empty_subquery_sql(select_sql, select_sql_header=none) -%}
{{ select_sql_header or '' }}
select * from (
{{ select_sql }}
) as __dbt_sbq where false limit 0
{%- endmacro %}

{% macro get_columns_in_query(select_sql) %}
  {% do return(adapter.dispatch('get_columns_in_query', 'dbt')(select_sql)) %}
{% endmacro %}
{% macro default__get_columns_in_query(select_sql) %}
  {% do return(run_query(get_empty_subquery_sql(select_sql)).column_names | list if execute else []) %}
{% endmacro %}

{% macro get_column_schema_from_query(select_sql, select_sql_header=none) %}
  {% if select_sql_header %}{% do adapter.run_sql_header(select_sql_header) %}{% endif %}
  {% do return(adapter.get_column_schema_from_query(get_empty_subquery_sql(select_sql))) %}
{% endmacro %}

{% macro alter_column_type(relation, column_name, new_column_type) %}
  {% do return(adapter.dispatch('alter_column_type', 'dbt')(relation, column_name, new_column_type)) %}
{% endmacro %}
{% macro default__alter_column_type(relation, column_name, new_column_type) -%}
  {% call statement('alter_column_type') -%}
    alter table {{ relation }} alter column {{ adapter.quote(column_name) }} type {{ new_column_type }}
  {%- endcall %}
{%- endmacro %}

{% macro alter_relation_add_remove_columns(relation, add_columns=none, remove_columns=none) %}
  {% do return(adapter.dispatch('alter_relation_add_remove_columns', 'dbt')(relation, add_columns, remove_columns)) %}
{% endmacro %}
{% macro default__alter_relation_add_remove_columns(relation, add_columns=none, remove_columns=none) -%}
  {% for column in add_columns or [] -%}
    {% do run_query('alter table %s add column %s %s' % (relation, column.quoted, column.data_type)) -%}
  {% endfor -%}
  {% for column in remove_columns or [] -%}
    {% do run_query('alter table %s drop column %s' % (relation, column.quoted)) -%}
  {% endfor %}
{%- endmacro %}

{% macro create_columns(relation, columns) %}
  {% do return(adapter.dispatch('create_columns', 'dbt')(relation, columns)) %}
{% endmacro %}
{% macro default__create_columns(relation, columns) -%}
  {% do alter_relation_add_remove_columns(relation, columns) %}
{%- endmacro %}

{# The names of the columns that the node gives. #}
{% macro rabbet_node_columns() %}
  {% do return(load_agate_table().column_names | list if model.resource_type == 'seed' else get_columns_in_query(sql)) %}
{% endmacro %}
