{# dbt's macros, where Doris spells them otherwise. There `||` means `or`, and `length` counts bytes. #}

{% macro doris__current_timestamp() %}utc_timestamp(){% endmacro %}

{# The two adapters of the type `doris` disagree on that clock, which matters only outside UTC. #}
{% macro doris__rabbet_configure_session() %}
  {% set reads_clock = 'utc_timestamp()' in (model.get('compiled_code') or '') and 'utc_timestamp' not in model.raw_code %}
  {% if reads_clock and run_query('select timestampdiff(minute, utc_timestamp(), now())')[0][0] %}
    {% do adapter.warn_once("`dbt.current_timestamp()` is in UTC, and dbt-doris's is in local time. For local time, write `now()`.") %}
  {% endif %}
{% endmacro %}

{% macro doris__current_timestamp_backcompat() %}now(){% endmacro %}

{% macro doris__current_timestamp_in_utc_backcompat() %}utc_timestamp(){% endmacro %}

{% macro doris__date_trunc(datepart, date) %}date_trunc({{ date }}, '{{ datepart | lower }}'){% endmacro %}

{% macro doris__dateadd(datepart, interval, from_date_or_timestamp) %}
  {%- set unit, factor = ('month', 3) if datepart | lower == 'quarter' else (datepart | lower, 1) %}
  {{ unit }}s_add({{ from_date_or_timestamp }}, cast(({{ interval }}) * {{ factor }} as int))
{% endmacro %}

{# Whole periods between the starts of two periods are the boundaries crossed. dbt's weeks start on Sunday. #}
{% macro doris__datediff(first_date, second_date, datepart) %}
  {%- set unit, starts = datepart | lower, [] %}
  {%- for time in [second_date, first_date] %}
    {%- set time = ('days_add(cast(%s as datetime(6)), 1)' if unit == 'week' else 'cast(%s as datetime(6))') % (time,) %}
    {%- do starts.append(time if unit in ['millisecond', 'microsecond'] else doris__date_trunc(unit, time)) %}
  {%- endfor %}
  ({{ 'month' if unit == 'quarter' else unit }}s_diff({{ starts | join(', ') }}){{ ' div 3' if unit == 'quarter' }})
{% endmacro %}

{% macro doris__bool_or(expression) %} max({{ expression }}) {% endmacro %}

{% macro doris__listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) %}
  {%- set all = 'group_concat(cast(%s as string), %s %s)' % (measure, delimiter_text, order_by_clause or '') %}
  {{ 'substring_index(%s, %s, %s)' % (all, delimiter_text, limit_num) if limit_num else all }}
{% endmacro %}

{% macro doris__array_construct(inputs=[], data_type='int') %}
  {% if inputs %}array({{ inputs | join(', ') }}){% else %}cast([] as array<{{ data_type }}>){% endif %}
{% endmacro %}

{% macro doris__array_append(array, new_element) %} array_pushback({{ array }}, {{ new_element }}) {% endmacro %}

{% macro doris__array_concat(array_1, array_2) %} array_concat({{ array_1 }}, {{ array_2 }}) {% endmacro %}

{% macro doris__equals(expr1, expr2) -%}
  ({{ expr1 }} {{ '<=>' if adapter.behavior.enable_truthy_nulls_equals_macro.no_warn else '=' }} {{ expr2 }})
{%- endmacro %}

{% macro doris__generate_series(upper_bound) %}
  {%- do dbt.get_powers_of_two(upper_bound) %}
select number + 1 as generated_number from numbers('number' = '{{ upper_bound | int }}')
{% endmacro %}

{% macro doris__escape_single_quotes(expression) %}{{ rabbet_literal(expression)[1:-1] }}{% endmacro %}

{% macro doris__concat(fields) %}concat({{ fields | join(', ') }}){% endmacro %}

{% macro doris__length(expression) %} char_length({{ expression }}) {% endmacro %}

{% macro doris__position(substring_text, string_text) %} locate({{ substring_text }}, {{ string_text }}) {% endmacro %}

{# Past the last part Doris gives null, and dbt an empty string. #}
{% macro doris__split_part(string_text, delimiter_text, part_number) %}
  coalesce(element_at(split_by_string({{ string_text }}, {{ delimiter_text }}), {{ part_number }}), left({{ string_text }}, 0))
{% endmacro %}

{% macro doris__type_numeric() %}{% do return('decimal(28, 6)') %}{% endmacro %}

{% macro doris__cast_bool_to_text(field) %} case when {{ field }} then 'true' when not ({{ field }}) then 'false' end {% endmacro %}
