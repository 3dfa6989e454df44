{# A snapshot is rewritten beside its table and exchanged with it, so that a run changes all of it or nothing. #}

{# dbt-clickhouse's hash, so that either tool can carry on the other's table. #}
{% macro clickhouse__snapshot_hash_arguments(args) -%}
  halfMD5({% for part in args %}{{ " || '|' || " if not loop.first }}ifNull(toString({{ part }}), ''){% endfor %})
{%- endmacro %}

{% macro clickhouse__rabbet_null_safe_equal(left, right) %}{{ left }} <=> {{ right }}{% endmacro %}

{% macro clickhouse__snapshot_get_time() %}now(){% endmacro %}

{% macro clickhouse__snapshot_string_as_time(timestamp) %}toDateTime({{ rabbet_literal(timestamp) }}){% endmacro %}

{# The query is stored first: ClickHouse would run it anew for each use, and its own joins must keep their settings. #}
{% macro clickhouse__snapshot_staging_table(strategy, source_sql, target_relation) -%}
  {% set source = make_temp_relation(target_relation, '__dbt_source') -%}
  {% do adapter.stage(create_table_as(true, source, source_sql), source, target_relation) -%}
  {% do clickhouse_admit_nulls(target_relation, source) -%}
  {# Added here, since the joins below make every type nullable. -#}
  {% set added = adapter.get_missing_columns(source, target_relation) | map(attribute='name') | list -%}
  {% if added -%}
    {% do create_columns(target_relation, adapter.get_exact_columns(source) | selectattr('name', 'in', added) | list) -%}
  {% endif -%}
select * from (
{{ dbt.default__snapshot_staging_table(strategy, 'select * from ' ~ source, target_relation) }}
) settings join_use_nulls = 1
{%- endmacro %}

{% macro clickhouse__snapshot_merge_sql(target, source, insert_cols) -%}
  {% if not run_query('select 1 from %s limit 1' % source) | length %}{% do return('select 1') %}{% endif -%}
  {% set next = clickhouse_table_to_copy_into(target) -%}
{{ rabbet_snapshot_rewrite_sql(next, target, source, insert_cols) }};
{{ clickhouse_exchange_sql(next, target) }};
{{ get_drop_sql(next) }}
{%- endmacro %}
