{# dbt's macros, where Redshift spells them otherwise. #}

{% macro redshift__rabbet_default_strategy(unique_key) %}{% do return('delete+insert' if unique_key else 'append') %}{% endmacro %}

{% macro redshift__current_timestamp() %}getdate(){% endmacro %}

{% macro redshift__current_timestamp_backcompat() %}getdate(){% endmacro %}

{% macro redshift__current_timestamp_in_utc_backcompat() %}getdate(){% endmacro %}

{% macro redshift__equals(expr1, expr2) -%}
  {{ rabbet_null_safe_equal(expr1, expr2) if adapter.behavior.enable_truthy_nulls_equals_macro.no_warn else '(%s = %s)' % (expr1, expr2) }}
{%- endmacro %}

{% macro redshift__length(expression) %} len({{ expression }}) {% endmacro %}

{% macro redshift__cast_bool_to_text(field) %} case when {{ field }} then 'true' when not ({{ field }}) then 'false' end::text {% endmacro %}

{% macro redshift__split_part(string_text, delimiter_text, part_number) %}
  {% set split = dbt._split_part_negative if part_number is number and part_number < 0 else dbt.default__split_part %}
  {% do return(split(string_text, delimiter_text, part_number)) %}
{% endmacro %}

{# There is no slice of an aggregate, so the text is cut where its next item would start. #}
{% macro redshift__listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) %}
  {%- set all = 'listagg(%s, %s)%s' % (measure, delimiter_text, ' within group (%s)' % order_by_clause if order_by_clause else '') %}
  {%- set parts = [] %}
  {%- for place in range(1, (limit_num or 0) + 1) %}
    {%- set part = 'split_part(%s, %s, %s)' % (all, delimiter_text, place) %}
    {%- do parts.append(part if loop.first else "case when count(%s) >= %s then %s || %s else '' end" % (measure, place, delimiter_text, part)) %}
  {%- endfor %}
  {{ '(%s)' % parts | join(' || ') if parts else all }}
{% endmacro %}

{% macro redshift__array_construct(inputs=[], data_type='integer') %}array({{ inputs | join(', ') }}){% endmacro %}

{% macro redshift__array_append(array, new_element) %} array_concat({{ array }}, array({{ new_element }})) {% endmacro %}

{% macro redshift__array_concat(array_1, array_2) %} array_concat({{ array_1 }}, {{ array_2 }}) {% endmacro %}
