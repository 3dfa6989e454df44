{# The tables that rabbet fills by itself: its state, and the copies that extracts make. #}

{# A column's `dtype` is its whole type here. Every column takes nulls. #}
{% macro rabbet_create_empty_table(relation, columns) %}
  {% do return(adapter.dispatch('rabbet_create_empty_table', 'dbt')(relation, columns)) %}
{% endmacro %}
{% macro default__rabbet_create_empty_table(relation, columns) %}
  {% call statement('create_empty_table') -%}
    create table {{ relation }} (
    {%- for column in columns %}{{ ', ' if not loop.first }}{{ column.quoted }} {{ column.dtype }}{% endfor -%}
    )
  {%- endcall %}
{% endmacro %}

{% macro rabbet_delete_rows(relation, condition) %}
  {% do return(adapter.dispatch('rabbet_delete_rows', 'dbt')(relation, condition)) %}
{% endmacro %}
{% macro default__rabbet_delete_rows(relation, condition) %}
  {% call statement('delete_rows') %}delete from {{ relation }} where {{ condition }}{% endcall %}
{% endmacro %}

{# `text` is letters, digits and `+/=:-`. rabbet reads it back from the view's definition. #}
{% macro rabbet_create_record_view(relation, text) %}
  {% do return(adapter.dispatch('rabbet_create_record_view', 'dbt')(relation, text)) %}
{% endmacro %}
{% macro default__rabbet_create_record_view(relation, text) %}
  {% call statement('create_record_view') %}create or replace view {{ relation }} as select '{{ text }}' as records{% endcall %}
{% endmacro %}
