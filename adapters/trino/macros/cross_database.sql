{# dbt's macros, where Trino spells them otherwise. #}

{% macro trino__type_string() %}varchar{% endmacro %}

{% macro trino__type_float() %}double{% endmacro %}

{% macro trino__type_numeric() %}decimal(28, 6){% endmacro %}

{% macro trino__safe_cast(field, type) %}try_cast({{ field }} as {{ type }}){% endmacro %}

{# A unit test's text keeps its length, whatever the size of the column that it stands in for. #}
{% macro trino__get_columns_for_unit_tests(relation) %}
  {% set columns = [] %}
  {% for column in adapter.get_exact_columns(relation) %}
    {% do columns.append(api.Column(column.name, 'varchar') if column.dtype == 'varchar' else column) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}

{% macro trino__hash(field) %}lower(to_hex(md5(to_utf8(cast({{ field }} as varchar))))){% endmacro %}

{% macro trino__right(string_text, length_expression) %}
  if({{ length_expression }} = 0, '', substr({{ string_text }}, -least(length({{ string_text }}), {{ length_expression }})))
{% endmacro %}

{% macro trino__split_part(string_text, delimiter_text, part_number) %}
  {% set split = dbt._split_part_negative if part_number is number and part_number < 0 else dbt.default__split_part %}
  {% do return(split(string_text, delimiter_text, part_number)) %}
{% endmacro %}

{% macro trino__any_value(expression) %} min({{ expression }}) {% endmacro %}

{% macro trino__listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) %}
  {%- set all = 'array_agg(%s %s)' % (measure, order_by_clause or '') %}
  array_join({{ 'slice(%s, 1, %s)' % (all, limit_num) if limit_num else all }}, {{ delimiter_text }})
{% endmacro %}

{% macro trino__array_construct(inputs=[], data_type='integer') %}{{ 'array[%s]' % inputs | join(', ') if inputs else 'null' }}{% endmacro %}

{% macro trino__array_append(array, new_element) %} concat({{ array }}, array[{{ new_element }}]) {% endmacro %}

{% macro trino__array_concat(array_1, array_2) %} concat({{ array_1 }}, {{ array_2 }}) {% endmacro %}

{% macro trino__dateadd(datepart, interval, from_date_or_timestamp) -%}
  date_add('{{ datepart }}', {{ interval }}, {{ from_date_or_timestamp }})
{%- endmacro %}

{# Whole periods between the starts of two periods are the boundaries crossed. As in dbt-trino, weeks start on Monday. #}
{% macro trino__datediff(first_date, second_date, datepart) -%}
  {% set first, second = 'cast(%s as timestamp)' % (first_date,), 'cast(%s as timestamp)' % (second_date,) -%}
  {% if datepart == 'week' -%}
    ({{ trino__datediff(first_date, second_date, 'day') }} / 7 + if(dow({{ first }}) > dow({{ second }}), 1, 0) - if({{ first }} > {{ second }}, 1, 0))
  {%- else -%}
    date_diff('{{ datepart }}', date_trunc('{{ datepart }}', {{ first }}), date_trunc('{{ datepart }}', {{ second }}))
  {%- endif %}
{%- endmacro %}

{% macro trino__date_spine(datepart, start_date, end_date) %}
  {%- set count, first = dbt.get_intervals_between(start_date, end_date, datepart), 'cast(%s as date)' % (start_date,) %}
select * from (
  select {{ dbt.dateadd(datepart, 'cast(generated_number as bigint) - 1', first) }} as date_{{ datepart }}
  from ({{ dbt.generate_series(count) }}) as steps
) as periods
where date_{{ datepart }} <= cast({{ end_date }} as date)
{% endmacro %}
