{# The `persist_docs` config. #}

{% macro persist_docs(relation, model, for_relation=true, for_columns=true) %}
  {% do return(adapter.dispatch('persist_docs', 'dbt')(relation, model, for_relation, for_columns)) %}
{% endmacro %}
{% macro default__persist_docs(relation, model, for_relation=true, for_columns=true) -%}
  {% set comments = [] -%}
  {% if for_relation and model.description and config.persist_relation_docs() -%}
    {% do comments.append(alter_relation_comment(relation, model.description)) -%}
  {% endif -%}
  {% if for_columns and model.columns and config.persist_column_docs() -%}
    {% set names = get_list_of_column_names(adapter.get_columns_in_relation(relation)) -%}
    {% do comments.append(alter_column_comment(relation, validate_doc_columns(relation, model.columns, names))) -%}
  {% endif -%}
  {% for text in comments if text and text | trim %}{% do run_query(text) %}{% endfor %}
{%- endmacro %}

{# Keeps the described columns that the relation has, and warns of the rest. #}
{% macro validate_doc_columns(relation, column_dict, existing_column_names) %}
  {% set folded = existing_column_names | map('lower') | list %}
  {% set present = {} %}
  {% for name, column in column_dict.items() %}
    {% if name in existing_column_names or (name | lower in folded and not column.get('quote')) %}
      {% do present.update({name: column}) %}
    {% endif %}
  {% endfor %}
  {% set absent = column_dict | reject('in', present) | join(', ') %}
  {% set warning = 'The following columns are specified in the schema but are not present in the database' %}
  {% if absent %}{% do exceptions.warn('%s: %s (in %s)' % (warning, absent, relation)) %}{% endif %}
  {% do return(present) %}
{% endmacro %}

{% macro alter_relation_comment(relation, relation_comment) %}
  {% do return(adapter.dispatch('alter_relation_comment', 'dbt')(relation, relation_comment)) %}
{% endmacro %}
{% macro default__alter_relation_comment(relation, relation_comment) -%}
  comment on {{ relation.type | replace('_', ' ') }} {{ relation }} is {{ adapter.dispatch('rabbet_comment_text', 'dbt')(relation_comment) }};
{%- endmacro %}

{% macro alter_column_comment(relation, column_dict) %}
  {% do return(adapter.dispatch('alter_column_comment', 'dbt')(relation, column_dict)) %}
{% endmacro %}
{% macro default__alter_column_comment(relation, column_dict) -%}
  {% for name, description in rabbet_column_descriptions(relation, column_dict).items() -%}
comment on column {{ relation }}.{{ adapter.quote(name) }} is {{ adapter.dispatch('rabbet_comment_text', 'dbt')(description) }};
{% endfor %}
{%- endmacro %}

{% macro default__rabbet_comment_text(description) %}{{ rabbet_literal(description) }}{% endmacro %}

{# Each description, by the name that its column has in the relation. #}
{% macro rabbet_column_descriptions(relation, column_dict) %}
  {% set names, described = get_list_of_column_names(adapter.get_columns_in_relation(relation)), {} %}
  {% for name, column in column_dict.items() %}
    {% for match in names if match == name or (name not in names and match | lower == name | lower) %}
      {% do described.update({match: column.description or ''}) %}
    {% endfor %}
  {% endfor %}
  {% do return(described) %}
{% endmacro %}
