{# What the strategies and snapshots need beyond the adapter's plans. #}

{# As in dbt-trino, even a model with a key appends unless it names a strategy. #}
{% macro trino__rabbet_default_strategy(unique_key) %}{% do return('append') %}{% endmacro %}

{% macro trino__rabbet_null_safe_equal(left, right) %}{{ left }} is not distinct from {{ right }}{% endmacro %}

{% macro trino__rabbet_fail_if(condition) %}if({{ condition }}, fail('rabbet' || '_guard'), true){% endmacro %}

{# A view writes no file. But only a table has the types that the connector stores, for comparing with the model's. #}
{% macro trino__rabbet_stage_batch(relation, select, strategy, is_read_once) %}
  {% set is_compared = config.get('on_schema_change') in ['fail', 'sync_all_columns', 'append_new_columns'] %}
  {% if is_read_once and strategy in ['default', 'append', 'merge'] and config.get('views_enabled', true) and not is_compared %}
    {% set staged = make_temp_relation(relation).incorporate(type='view') %}
    {% do adapter.stage(get_create_view_as_sql(staged, select), staged, relation) %}
    {% do return(staged) %}
  {% endif %}
  {% do return(dbt.default__rabbet_stage_batch(relation, select, strategy, is_read_once)) %}
{% endmacro %}

{% macro trino__process_schema_changes(on_schema_change, source_relation, target_relation) %}
  {% if config.get('sync_nested_columns') and on_schema_change in ['append_new_columns', 'sync_all_columns'] %}
    {% set pairs = rabbet_differing_columns(adapter.get_exact_columns(source_relation), adapter.get_exact_columns(target_relation)) %}
    {% for new, held in pairs if new.data_type.startswith('row(') %}
      {% do rabbet_unsupported('changing the fields of `%s` by `sync_nested_columns`' % new.name) %}
    {% endfor %}
  {% endif %}
  {% do return(dbt.default__process_schema_changes(on_schema_change, source_relation, target_relation)) %}
{% endmacro %}

{% macro trino__rabbet_cast_changes(column, type, may_overflow) %}
  {% if not rabbet_is_quantity(column) %}{% do return(dbt.default__rabbet_cast_changes(column, type, may_overflow)) %}{% endif %}
  {# Rows of different shapes cannot be cast, and their insert says so. #}
  {% if 'row(' in type ~ column.data_type %}{% do return(none) %}{% endif %}
  {% do return('try_cast(try_cast({0} as {1}) as {2}) is distinct from {0}'.format(column.quoted, type, column.data_type)) %}
{% endmacro %}

{% macro trino__snapshot_merge_sql(target, source, insert_cols) %}{{ rabbet_merge_snapshot(target, source, insert_cols) }}{% endmacro %}

{% macro trino__snapshot_hash_arguments(args) -%}
  lower(to_hex(md5(to_utf8({% for part in args %}{{ " || '|' || " if not loop.first }}coalesce(cast({{ part }} as varchar), ''){% endfor %}))))
{%- endmacro %}

{% macro trino__snapshot_get_time() %}{{ current_timestamp() }}{% endmacro %}

{% macro trino__snapshot_string_as_time(timestamp) %}timestamp {{ rabbet_literal(timestamp) }}{% endmacro %}

{% macro trino__snapshot_check_column_exists(column_name, existing_columns) %}{% do return(column_name | lower in existing_columns) %}{% endmacro %}
