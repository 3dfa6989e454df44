{# A node's own warehouse and query tag. The connection sets both back when the node ends. #}

{% macro snowflake__rabbet_configure_session() %}
  {% set warehouse = config.get('snowflake_warehouse') %}
  {% if warehouse and warehouse | upper != (target.warehouse or '') | upper %}{% do run_query('use warehouse ' ~ warehouse) %}{% endif %}
  {% do set_query_tag() %}
{% endmacro %}

{% macro set_query_tag() %}{% do return(adapter.dispatch('set_query_tag', 'dbt')()) %}{% endmacro %}
{% macro snowflake__set_query_tag() %}
  {% if config.get('query_tag') %}
    {% do run_query('alter session set query_tag = ' ~ rabbet_literal(config.get('query_tag') | string)) %}
  {% endif %}
  {% do return(target.query_tag) %}
{% endmacro %}

{# These three serve a project's own materializations. #}
{% macro unset_query_tag(original_query_tag) %}
  {% do return(adapter.dispatch('unset_query_tag', 'dbt')(original_query_tag)) %}
{% endmacro %}
{% macro snowflake__unset_query_tag(original_query_tag) -%}
  {% if config.get('query_tag') -%}
    {% set change = 'set query_tag = ' ~ rabbet_literal(original_query_tag) if original_query_tag else 'unset query_tag' -%}
    {% do run_query('alter session ' ~ change) -%}
  {% endif %}
{%- endmacro %}

{% macro get_current_query_tag() %}
  {% do return(run_query("show parameters like 'query_tag' in session")[0]['value']) %}
{% endmacro %}

{% macro snowflake_dml_explicit_transaction(dml) %}{% do return('begin;\n%s\n;\ncommit;' % dml) %}{% endmacro %}
