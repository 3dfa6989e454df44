{# The four built-in tests. Their columns' names show in stored failures. #}

{% test not_null(model, column_name) -%}
  {{ adapter.dispatch('test_not_null', 'dbt')(model, column_name) }}
{%- endtest %}
{% macro default__test_not_null(model, column_name) %}
select {{ '*' if should_store_failures() else column_name }}
from {{ model }}
where {{ column_name }} is null
{% endmacro %}

{% test unique(model, column_name) -%}
  {{ adapter.dispatch('test_unique', 'dbt')(model, column_name) }}
{%- endtest %}
{% macro default__test_unique(model, column_name) %}
select {{ column_name }} as unique_field, count(*) as n_records
from {{ model }}
where {{ column_name }} is not null
group by 1
having count(*) > 1
{% endmacro %}

{% test accepted_values(model, column_name, values, quote=true) -%}
  {{ adapter.dispatch('test_accepted_values', 'dbt')(model, column_name, values, quote) }}
{%- endtest %}
{# A value that is already escaped for dbt, as `it''s`, is pasted as dbt pastes it. Any other stays text. #}
{% macro default__test_accepted_values(model, column_name, values, quote=true) %}
  {%- set accepted = [] %}
  {%- for value in values %}
    {%- set text = value | string %}
    {%- set is_loose = "'" in text.replace("''", '') %}
    {%- if '\\' in text and execute and adapter.literal('\\').startswith("'\\\\") %}
      {%- set rest = text.replace('\\\\', '_').replace("\\'", '_').replace("''", '') %}
      {%- set is_loose = "'" in rest or rest.endswith('\\') %}
    {%- endif %}
    {%- do accepted.append(text if not quote else adapter.literal(text) if is_loose and execute else "'" ~ text ~ "'") %}
  {%- endfor %}
select * from (
  select {{ column_name }} as value_field, count(*) as n_records from {{ model }} group by 1
) as seen
where value_field not in ({{ accepted | join(', ') }})
{% endmacro %}

{% test relationships(model, column_name, to, field) -%}
  {{ adapter.dispatch('test_relationships', 'dbt')(model, column_name, to, field) }}
{%- endtest %}
{% macro default__test_relationships(model, column_name, to, field) %}
select child.from_field
from (select {{ column_name }} as from_field from {{ model }}) as child
left join (select {{ field }} as to_field from {{ to }}) as parent on parent.to_field = child.from_field
where child.from_field is not null and parent.to_field is null
{% endmacro %}

{# The model as a test sees it, under its `where`. #}
{% macro get_where_subquery(relation) %}
  {% do return(adapter.dispatch('get_where_subquery', 'dbt')(relation)) %}
{% endmacro %}
{% macro default__get_where_subquery(relation) %}
  {% set condition = config.get('where') %}
  {% do return('(select * from %s where %s\n) dbt_subquery' % (relation, condition) if condition else relation) %}
{% endmacro %}
