{# Sending SQL to the warehouse. Nothing is sent while parsing. #}

{% macro statement(name=none, fetch_result=false, auto_begin=true, language='sql') -%}
  {% if execute -%}
    {% if language not in ['sql', 'python'] %}{% do rabbet_unsupported('a statement in ' ~ language) %}{% endif -%}
    {% set text = caller() -%}
    {% if name == 'main' %}{% do write(text) %}{% endif -%}
    {% if name == 'main' and auto_begin %}{% do adapter.begin() %}{% endif -%}
    {% set response, rows = (submit_python_job(model, text), none) if language == 'python'
                            else adapter.execute(text, auto_begin=auto_begin, fetch=fetch_result) -%}
    {% if name is not none %}{% do store_result(name, response=response, agate_table=rows) %}{% endif -%}
  {% endif -%}
{% endmacro %}

{# Records a result as `statement` does, and sends nothing. #}
{% macro noop_statement(name=none, message=none, code=none, rows_affected=none, res=none) -%}
  {% set text = caller() -%}
  {% if name == 'main' %}{% do write(text) %}{% endif -%}
  {% if name is not none %}{% do store_raw_result(name, message, code, rows_affected, res) %}{% endif -%}
{% endmacro %}

{% macro run_query(sql) %}
  {% call statement('run_query_statement', auto_begin=false, fetch_result=true) %}{{ sql }}{% endcall %}
  {% set result = load_result('run_query_statement') %}
  {% do return(result.table) %}
{% endmacro %}

{% macro validate_sql(sql) %}{% do return(adapter.dispatch('validate_sql', 'dbt')(sql)) %}{% endmacro %}
{% macro default__validate_sql(sql) %}
  {% call statement('validate_sql') %}explain {{ sql }}{% endcall %}
  {% do return(load_result('validate_sql')) %}
{% endmacro %}

{% macro rabbet_literal(text) %}{{ adapter.literal(text) }}{% endmacro %}

{% macro rabbet_unsupported(what) %}
  {% do exceptions.raise_not_implemented(what ~ ' is not supported by the ' ~ adapter.type() ~ ' adapter') %}
{% endmacro %}
