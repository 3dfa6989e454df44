{% macro duckdb__current_timestamp() %}now(){% endmacro %}

{% macro duckdb__type_float() %}
  {% do return('DOUBLE' if adapter.behavior.duckdb_float_as_double.no_warn else dbt.default__type_float()) %}
{% endmacro %}

{% macro duckdb__safe_cast(field, type) %} try_cast({{ field }} as {{ type }}) {% endmacro %}

{% macro duckdb__any_value(expression) %} first({{ expression }}) {% endmacro %}

{% macro duckdb__date(year, month, day) %}make_date({{ [year, month, day] | join(', ') }}){% endmacro %}

{% macro duckdb__dateadd(datepart, interval, from_date_or_timestamp) %}
  ({{ from_date_or_timestamp }} + cast({{ interval }} as bigint) * interval '1 {{ datepart | lower }}')
{%- endmacro %}

{% macro duckdb__datediff(first_date, second_date, datepart) %}
  {%- if datepart == 'week' %}
  {{ rabbet_weeks_between(first_date, second_date, duckdb__datediff(first_date, second_date, 'day') ~ ' // 7') }}
  {%- else %}
  date_diff('{{ datepart }}', cast({{ first_date }} as timestamp), cast({{ second_date }} as timestamp))
  {% endif %}
{%- endmacro %}

{% macro duckdb__split_part(string_text, delimiter_text, part_number) %}
  list_extract(string_split({{ string_text }}, {{ delimiter_text }}), {{ part_number }})
{% endmacro %}

{% macro duckdb__listagg(measure, delimiter_text, order_by_clause, limit_num) %}
  {% do return(dbt.default__listagg(measure, delimiter_text, order_by_clause, limit_num)) %}
{% endmacro %}

{% macro duckdb__generate_series(upper_bound) %}
  select generated_number from generate_series(1, {{ upper_bound }}) as numbers (generated_number)
{% endmacro %}
