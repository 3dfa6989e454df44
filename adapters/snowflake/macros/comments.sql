{# The `persist_docs` config. A view's columns get their comments when it is created. #}

{% macro snowflake__alter_column_comment(relation, column_dict) -%}
  {% set clauses = [] -%}
  {% for column in ([] if relation.is_view else adapter.get_columns_in_relation(relation)) -%}
    {% set text = snowflake_description(column.name, column_dict) -%}
    {% if text is not none %}{% do clauses.append('column %s comment %s' % (column.quoted, rabbet_literal(text))) %}{% endif -%}
  {% endfor -%}
  {{ 'alter %s %s alter %s' % (snowflake_table_words(relation), relation, clauses | join(', ')) if clauses }}
{%- endmacro %}

{% macro snowflake__alter_relation_comment(relation, relation_comment) -%}
  {% if relation.is_view or relation.is_function -%}
    {{ default__alter_relation_comment(relation, relation_comment) }}
  {%- else -%}
    alter {{ 'dynamic table' if relation.is_dynamic_table else snowflake_table_words(relation) }} {{ relation }} set comment = {{ rabbet_literal(relation_comment) }}
  {%- endif %}
{%- endmacro %}

{% macro snowflake_view_columns(select) %}
  {% if config.get('sql_header') %}{% do adapter.run_sql_header(config.get('sql_header')) %}{% endif %}
  {% set columns = [] %}
  {% for name in get_columns_in_query(select) %}
    {% set text = snowflake_description(name, model.columns) %}
    {% do columns.append(adapter.quote(name) ~ (' comment ' ~ rabbet_literal(text) if text else '')) %}
  {% endfor %}
  {% do return(' (%s)' % columns | join(', ')) %}
{% endmacro %}

{# None for a column that is not described. #}
{% macro snowflake_description(name, described) %}
  {% for written, column in described.items() if written == name or (name not in described and written | upper == name | upper) %}
    {% do return(column.get('description') or '') %}
  {% endfor %}
  {% do return(none) %}
{% endmacro %}
