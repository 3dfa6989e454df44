{# The SQL that creates a relation. The new line before a closing bracket ends any comment in the model. #}

{% macro get_create_sql(relation, sql) %}
  {% do log('Applying CREATE to: ' ~ relation) %}
  {% do return(adapter.dispatch('get_create_sql', 'dbt')(relation, sql)) %}
{% endmacro %}
{% macro default__get_create_sql(relation, sql) %}
  {% if relation.is_table %}{% do return(get_create_table_as_sql(false, relation, sql)) %}{% endif %}
  {% if relation.is_view %}{% do return(get_create_view_as_sql(relation, sql)) %}{% endif %}
  {% if not relation.is_materialized_view %}{% do rabbet_unsupported('creating a ' ~ relation.type) %}{% endif %}
  {% do return(get_create_materialized_view_as_sql(relation, sql)) %}
{% endmacro %}

{% macro get_create_table_as_sql(temporary, relation, sql) %}
  {% do return(adapter.dispatch('get_create_table_as_sql', 'dbt')(temporary, relation, sql)) %}
{% endmacro %}
{% macro default__get_create_table_as_sql(temporary, relation, sql) %}
  {% do return(create_table_as(temporary, relation, sql)) %}
{% endmacro %}

{# It reads `kwargs` so that callers can pass options that only some adapters know. #}
{% macro create_table_as(temporary, relation, compiled_code, language='sql') %}
  {% set options = kwargs %}
  {% if language == 'python' %}{% do return(rabbet_python_writer(temporary, relation, compiled_code)) %}{% endif %}
  {% if language != 'sql' %}{% do rabbet_unsupported('a model in ' ~ language) %}{% endif %}
  {% do return(adapter.dispatch('create_table_as', 'dbt')(temporary, relation, compiled_code)) %}
{% endmacro %}
{% macro default__create_table_as(temporary, relation, sql) -%}
  {{ rabbet_create_table(temporary, relation, sql) }}
{%- endmacro %}

{# `kind` goes before the word `table`, and `options` after its name and columns. #}
{% macro rabbet_create_table(temporary, relation, sql, kind='', options='') -%}
  {% set is_real = not temporary or adapter.capability('stages_in_schema') -%}
  {% set name = relation if is_real else relation.include(database=false, schema=false) -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
{{ rabbet_sql_header() }}
create {{ kind if is_real else 'temporary' }} table {{ name }}
  {%- if rabbet_has_contract() and not temporary %} {{ get_table_columns_and_constraints() }} {{ options }};
insert into {{ name }} ( {{ adapter.dispatch('get_column_names', 'dbt')() }} ) (
{{ get_select_subquery(sql) }}
  {%- else %} {{ options }} as (
{{ sql }}
  {%- endif %}
);
{%- endmacro %}

{% macro get_create_view_as_sql(relation, sql) %}
  {% do return(adapter.dispatch('get_create_view_as_sql', 'dbt')(relation, sql)) %}
{% endmacro %}
{% macro default__get_create_view_as_sql(relation, sql) %}{% do return(create_view_as(relation, sql)) %}{% endmacro %}

{% macro create_view_as(relation, sql) %}
  {% do return(adapter.dispatch('create_view_as', 'dbt')(relation, sql)) %}
{% endmacro %}
{% macro default__create_view_as(relation, sql) -%}
  {{ rabbet_create_view('create', relation, sql) }}
{%- endmacro %}

{% macro rabbet_create_view(verb, relation, sql) -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
{{ rabbet_sql_header() }}
{{ verb }} view {{ relation }} as (
{{ sql }}
);
{%- endmacro %}

{% macro get_create_materialized_view_as_sql(relation, sql) %}
  {% do return(adapter.dispatch('get_create_materialized_view_as_sql', 'dbt')(relation, sql)) %}
{% endmacro %}
{% macro default__get_create_materialized_view_as_sql(relation, sql) %}{% do rabbet_unsupported('get_create_materialized_view_as_sql') %}{% endmacro %}
