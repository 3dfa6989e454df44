{# What fails a snapshot, since its history would otherwise be wrong for good. #}

{# Looks at the staged changes, before any is applied. #}
{% macro rabbet_check_snapshot_changes(strategy, staged, relation) %}
  {% set keys, valid_to = rabbet_snapshot_key_aliases(strategy.unique_key), rabbet_snapshot_columns().dbt_valid_to %}
  {% set search %}
select case when dbt_change_type = 'repeated' then 1 when {{ valid_to }} is null then 2 else 3 end as fault, {{ keys | join(', ') }}
from {{ staged }}
where {{ rabbet_is_faulty_change(strategy) }}
order by 1 limit 1
  {% endset %}
  {% for row in run_query(search).rows %}
    {% if row[0] == 1 %}{% do rabbet_refuse_repeated_key(strategy, row[1:]) %}{% endif %}
    {% if row[0] == 3 %}{% do rabbet_refuse_null_key(relation) %}{% endif %}
    {% do exceptions.raise_database_error(
      'the row with %s has changed, and its `updated_at` is null, so its last version would never end.\n'
      % rabbet_shown_key(strategy, row[1:]) ~ 'Give the row a time, as with `coalesce`.'
    ) %}
  {% endfor %}
{% endmacro %}

{% macro rabbet_is_faulty_change(strategy) -%}
dbt_change_type = 'repeated' or (dbt_change_type = 'update' and ({{ rabbet_snapshot_columns().dbt_valid_to }} is null
  {%- if adapter.nulls_match() is none %} or ({{ rabbet_snapshot_key_aliases(strategy.unique_key) | join(' is null and ') }} is null){% endif %}))
{%- endmacro %}

{# The same check, as a condition for the built-in materialization to put in its own merge. None if it cannot. #}
{% macro rabbet_snapshot_guard(strategy) %}
  {% set is_own = config.get('materialized') == 'snapshot' and not adapter.is_overridden(
    ['snapshot_merge_sql', 'snapshot_staging_table', 'build_snapshot_staging_table', 'materialization_snapshot_default',
     'materialization_snapshot_' ~ adapter.type()]
  ) if adapter.capability('bills_queries') %}
  {% do return(rabbet_fail_if(rabbet_is_faulty_change(strategy)) if is_own else none) %}
{% endmacro %}

{# A first build's query, which fails if it has a key twice. None if the warehouse cannot check it so. #}
{% macro rabbet_guarded_first_rows(strategy, select) %}
  {% set guard = rabbet_fail_if('count(*) over (partition by %s) > 1' % adapter.key_expressions(strategy.unique_key) | join(', ')) %}
  {% do return('select * from (\n%s\n) as rabbet_rows where true qualify %s' % (select, guard)
               if guard and adapter.capability('bills_queries') else none) %}
{% endmacro %}

{# Looks at a table that was just built. Where no rollback takes it away, the node's end does. #}
{% macro rabbet_check_first_snapshot(strategy, relation) %}
  {% set keys = rabbet_snapshot_key_aliases(strategy.unique_key) %}
  {% set search %}
select {{ keys | join(', ') }} from (select {{ unique_key_fields(strategy.unique_key) }} from {{ relation }}) as rabbet_keys
  {%- if adapter.nulls_match() is false %} where {{ keys | join(' is not null and ') }} is not null{% endif %}
group by {{ keys | join(', ') }} having count(*) > 1 limit 1
  {% endset %}
  {% for row in run_query(search).rows %}
    {% if not adapter.capability('transactional_ddl') %}{% do adapter.drop_after_node(relation) %}{% endif %}
    {% do rabbet_refuse_repeated_key(strategy, row) %}
  {% endfor %}
{% endmacro %}

{% macro rabbet_refuse_repeated_key(strategy, values) %}
  {% do exceptions.raise_database_error(
    'the snapshot gives more than one row for a value of its `unique_key`: %s\n' % rabbet_shown_key(strategy, values)
    ~ 'Make its query give each key once, or add columns to `unique_key`.'
    ~ (' With the flag `enable_truthy_nulls_equals_macro: false`, a null matches nothing.' if none in values | list else '')
  ) %}
{% endmacro %}

{% macro rabbet_shown_key(strategy, values) -%}
  {% for part, value in zip(rabbet_as_list(strategy.unique_key), values) -%}
    {{ ', ' if not loop.first }}{{ part }} = {{ 'null' if value is none else rabbet_literal(value) if value is string else value }}
  {%- endfor %}
{%- endmacro %}
