{# dbt's macros, where ClickHouse spells them otherwise. Strings are counted in characters. #}

{% macro clickhouse__current_timestamp() %}now(){% endmacro %}

{% macro clickhouse__current_timestamp_backcompat() %}now(){% endmacro %}

{% macro clickhouse__current_timestamp_in_utc_backcompat() %}now('UTC'){% endmacro %}

{% macro clickhouse__dateadd(datepart, interval, from_date_or_timestamp) %}
  dateAdd({{ datepart }}, toInt64({{ interval }}), {{ from_date_or_timestamp }})
{% endmacro %}

{# dbt's weeks start on Sunday. #}
{% macro clickhouse__datediff(first_date, second_date, datepart) %}
  {%- set form = 'toDateTime64(%s, 6)' ~ (' + interval 1 day' if datepart | lower == 'week' else '') %}
  dateDiff('{{ datepart }}', {{ form % (first_date,) }}, {{ form % (second_date,) }})
{% endmacro %}

{% macro clickhouse__any_value(expression) %} any({{ expression }}) {% endmacro %}

{% macro clickhouse__bool_or(expression) %} toBool(max({{ expression }})) {% endmacro %}

{# Rows are gathered with their sort keys. A descending key sorts by its negated rank, since text has no negation. #}
{% macro clickhouse__listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) %}
  {%- set terms = modules.re.split(',(?![^()]*\\))', modules.re.sub('(?i)^\\s*order\\s+by', '', order_by_clause)) if order_by_clause else [] %}
  {%- set cells = ['toString(%s)' % measure] %}
  {%- for term in terms %}{% do cells.append(modules.re.sub('(?i)\\s(asc|desc)\\s*$', '', term)) %}{% endfor %}
  {%- set rows = 'groupArrayIf(tuple(%s), isNotNull(%s))' % (cells | join(', '), measure) %}
  {%- set ranks = [] %}
  {%- for term in terms %}
    {%- set rank = 'indexOf(arraySort(arrayMap(other -> other.{0}, {1})), item.{0})'.format(loop.index + 1, rows) %}
    {%- set is_descending = modules.re.search('(?i)\\sdesc\\s*$', term) %}
    {%- do ranks.append('-toInt64(%s)' % rank if is_descending else 'item.%s' % (loop.index + 1)) %}
  {%- endfor %}
  {%- set sorted = 'arraySort(item -> tuple(%s), %s)' % (ranks | join(', '), rows) if terms else rows %}
  {%- set kept = 'arraySlice(%s, 1, %s)' % (sorted, limit_num) if limit_num else sorted %}
  arrayStringConcat(arrayMap(item -> item.1, {{ kept }}), {{ delimiter_text }})
{% endmacro %}

{% macro clickhouse__array_construct(inputs=[], data_type='Int32') %}
  {% if inputs %}[{{ inputs | join(', ') }}]{% else %}cast([] as Array({{ data_type }})){% endif %}
{% endmacro %}

{% macro clickhouse__array_append(array, new_element) %} arrayPushBack({{ array }}, {{ new_element }}) {% endmacro %}

{% macro clickhouse__array_concat(array_1, array_2) %} arrayConcat({{ array_1 }}, {{ array_2 }}) {% endmacro %}

{% macro clickhouse__except() %} except distinct {% endmacro %}

{% macro clickhouse__intersect() %} intersect distinct {% endmacro %}

{% macro clickhouse__generate_series(upper_bound) %}
  {%- do dbt.get_powers_of_two(upper_bound) %}
select number + 1 as generated_number from numbers({{ upper_bound }})
{% endmacro %}

{% macro clickhouse__escape_single_quotes(expression) %}{{ rabbet_literal(expression)[1:-1] }}{% endmacro %}

{% macro clickhouse__hash(field) %}lower(hex(MD5(toString({{ field }})))){% endmacro %}

{% macro clickhouse__length(expression) %} lengthUTF8({{ expression }}) {% endmacro %}

{% macro clickhouse__position(substring_text, string_text) %} positionUTF8({{ string_text }}, {{ substring_text }}) {% endmacro %}

{% macro clickhouse__right(string_text, length_expression) %} rightUTF8({{ string_text }}, {{ length_expression }}) {% endmacro %}

{# An array cannot be null, so a null is put back afterwards. #}
{% macro clickhouse__split_part(string_text, delimiter_text, part_number) %}
  concat(splitByString({{ delimiter_text }}, ifNull({{ string_text }}, ''))[{{ part_number }}], left({{ string_text }}, 0))
{% endmacro %}

{% macro clickhouse__cast(field, type) %}
  {%- if field | trim | lower != 'null' %} cast({{ field }} as {{ type }})
  {%- elif adapter.nullable_type(type) %} cast(null as {{ adapter.nullable_type(type) }})
  {%- else %} defaultValueOfTypeName({{ rabbet_literal(type) }})
  {%- endif %}
{% endmacro %}

{# A unit test's fixture leaves a column out as null, which for a plain column is its type's default. #}
{% macro clickhouse__safe_cast(field, type) %}
  cast({{ 'defaultValueOfTypeName(%s)' % rabbet_literal(type) if field == 'null' else field }} as {{ type }})
{% endmacro %}

{% macro clickhouse__cast_bool_to_text(field) %} toString(toBool({{ field }})) {% endmacro %}

{# An outer join fills in defaults, not nulls. #}
{% macro clickhouse__test_relationships(model, column_name, to, field) %}
select from_field
from (select {{ column_name }} as from_field from {{ model }}) as child
where from_field is not null and from_field not in (select {{ field }} from {{ to }} where {{ field }} is not null)
{% endmacro %}

{# `limit` cannot follow a query's `settings`. #}
{% macro clickhouse__get_limit_sql(sql, limit) -%}
  {{ dbt.default__get_limit_sql('select * from (\n%s\n)' % sql if limit is not none and 'settings' in sql | lower else sql, limit) }}
{%- endmacro %}

{# dbt-clickhouse takes the two texts without their quotes, and packages pass them with. #}
{% macro clickhouse__replace(field, old_chars, new_chars) -%}
  replaceAll({{ field }}{% for text in [old_chars, new_chars] %}, {{ text if "'" in text | string else "'%s'" % text }}{% endfor %})
{%- endmacro %}
