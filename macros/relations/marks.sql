{#
  A mark says what built a table: `snapshot`, `history` or `model`. An adapter can keep marks in its own catalog.
  By default rabbet keeps them in a table, `_rabbet_marks`.
#}

{# The name and the mark of each marked table in the schema, or none if the adapter keeps no marks. #}
{% macro rabbet_marks(schema) %}{% do return(adapter.dispatch('rabbet_marks', 'dbt')(schema)) %}{% endmacro %}
{% macro default__rabbet_marks(schema) %}{% do return(none) %}{% endmacro %}

{# Either mark can be none. #}
{% macro rabbet_set_mark(relation, held, mark) %}
  {% do adapter.dispatch('rabbet_set_mark', 'dbt')(relation, held, mark) %}
{% endmacro %}

{# A small table's rows, as lists of these columns, if the warehouse can give them without a query. Otherwise none. #}
{% macro rabbet_read_for_free(table, columns) %}
  {% do return(adapter.dispatch('rabbet_read_for_free', 'dbt')(table, columns)) %}
{% endmacro %}
{% macro default__rabbet_read_for_free(table, columns) %}{% do return(none) %}{% endmacro %}
