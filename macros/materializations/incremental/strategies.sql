{# Each strategy reaches the adapter's plan through dbt's macros, so that a project's override wins. #}

{% macro get_incremental_default_sql(arg_dict) %}
  {% do return(adapter.dispatch('get_incremental_default_sql', 'dbt')(arg_dict)) %}
{% endmacro %}
{% macro default__get_incremental_default_sql(arg_dict) %}
  {% set strategy = rabbet_default_strategy(arg_dict.unique_key) %}
  {% do return(adapter.get_incremental_strategy_macro(context, strategy)(arg_dict)) %}
{% endmacro %}

{% macro rabbet_default_strategy(unique_key) %}
  {% do return(adapter.dispatch('rabbet_default_strategy', 'dbt')(unique_key)) %}
{% endmacro %}
{% macro default__rabbet_default_strategy(unique_key) %}
  {% set keyed = ['merge', 'delete+insert'] | select('in', adapter.valid_incremental_strategies()) | list %}
  {% do return(keyed[0] if unique_key and keyed else 'append') %}
{% endmacro %}

{% macro get_incremental_append_sql(arg_dict) %}
  {% do return(adapter.dispatch('get_incremental_append_sql', 'dbt')(arg_dict)) %}
{% endmacro %}
{% macro default__get_incremental_append_sql(arg_dict) %}
  {% do return(get_insert_into_sql(arg_dict.target_relation, arg_dict.temp_relation, arg_dict.dest_columns)) %}
{% endmacro %}

{% macro get_incremental_delete_insert_sql(arg_dict) %}
  {% do return(adapter.dispatch('get_incremental_delete_insert_sql', 'dbt')(arg_dict)) %}
{% endmacro %}
{% macro default__get_incremental_delete_insert_sql(arg_dict) %}
  {% do return(get_delete_insert_merge_sql(*rabbet_batch_arguments(arg_dict))) %}
{% endmacro %}

{% macro get_incremental_merge_sql(arg_dict) %}
  {% do return(adapter.dispatch('get_incremental_merge_sql', 'dbt')(arg_dict)) %}
{% endmacro %}
{% macro default__get_incremental_merge_sql(arg_dict) %}
  {% do return(get_merge_sql(*rabbet_batch_arguments(arg_dict))) %}
{% endmacro %}

{% macro get_incremental_auto_sql(arg_dict) %}
  {% do return(adapter.dispatch('get_incremental_auto_sql', 'dbt')(arg_dict)) %}
{% endmacro %}
{% macro default__get_incremental_auto_sql(arg_dict) %}
  {% do return(rabbet_upsert_sql('auto', *rabbet_batch_arguments(arg_dict))) %}
{% endmacro %}

{% macro get_incremental_microbatch_sql(arg_dict) %}
  {% do return(adapter.dispatch('get_incremental_microbatch_sql', 'dbt')(arg_dict)) %}
{% endmacro %}
{% macro default__get_incremental_microbatch_sql(arg_dict) %}
  {% set batch = model.get('batch') %}
  {% set window = {
    'column': config.get('event_time'), 'start': batch.event_time_start ~ '', 'end': batch.event_time_end ~ '',
  } if batch else none %}
  {% do return(rabbet_upsert_sql('microbatch', *rabbet_batch_arguments(arg_dict), window=window)) %}
{% endmacro %}

{% macro get_incremental_insert_overwrite_sql(arg_dict) %}
  {% do return(adapter.dispatch('get_incremental_insert_overwrite_sql', 'dbt')(arg_dict)) %}
{% endmacro %}
{% macro default__get_incremental_insert_overwrite_sql(arg_dict) %}
  {% do return(rabbet_upsert_sql('insert_overwrite', *rabbet_batch_arguments(arg_dict))) %}
{% endmacro %}

{# For a strategy that the adapter declares, and that has no macro of its own. #}
{% macro default__rabbet_declared_strategy_sql(strategy, arg_dict) %}
  {% do return(rabbet_upsert_sql(strategy, *rabbet_batch_arguments(arg_dict))) %}
{% endmacro %}

{% macro get_insert_into_sql(target_relation, temp_relation, dest_columns) %}
  {% do return(adapter.upsert_sql('append', target_relation, temp_relation, dest_columns)) %}
{% endmacro %}

{% macro get_delete_insert_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) %}
  {% do return(adapter.dispatch('get_delete_insert_merge_sql', 'dbt')(target, source, unique_key, dest_columns, incremental_predicates)) %}
{% endmacro %}
{% macro default__get_delete_insert_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) %}
  {% do return(adapter.upsert_sql('delete+insert', target, source, dest_columns, unique_key, incremental_predicates)) %}
{% endmacro %}

{% macro get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none, predicates=none) %}
  {% set merge = adapter.dispatch('get_merge_sql', 'dbt') %}
  {% do return(merge(target, source, unique_key, dest_columns, predicates or incremental_predicates)) %}
{% endmacro %}
{% macro default__get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) %}
  {% do return(rabbet_upsert_sql('merge', target, source, unique_key, dest_columns, incremental_predicates)) %}
{% endmacro %}

{% macro get_merge_unique_key_match(source_unique_key, target_unique_key) %}
  {% do return(adapter.dispatch('get_merge_unique_key_match', 'dbt')(source_unique_key, target_unique_key)) %}
{% endmacro %}
{% macro default__get_merge_unique_key_match(source_unique_key, target_unique_key) %}
  {% do return(equals(source_unique_key, target_unique_key) | trim) %}
{% endmacro %}

{# The listed columns are SQL, as the project wrote them. The excluded ones are names, in any letter case. #}
{% macro get_merge_update_columns(merge_update_columns, merge_exclude_columns, dest_columns) %}
  {% do return(adapter.dispatch('get_merge_update_columns', 'dbt')(merge_update_columns, merge_exclude_columns, dest_columns)) %}
{% endmacro %}
{% macro default__get_merge_update_columns(merge_update_columns, merge_exclude_columns, dest_columns) %}
  {% if merge_update_columns and merge_exclude_columns %}
    {% do exceptions.raise_compiler_error('set `merge_update_columns` or `merge_exclude_columns`, not both') %}
  {% elif merge_update_columns %}
    {% do return(rabbet_as_list(merge_update_columns)) %}
  {% endif %}
  {% set excluded = rabbet_as_list(merge_exclude_columns) | map('lower') | list %}
  {% set kept = [] %}
  {% for column in dest_columns if column.name | lower not in excluded %}{% do kept.append(column.quoted) %}{% endfor %}
  {% do return(kept) %}
{% endmacro %}

{% macro rabbet_upsert_sql(strategy, target, source, key, columns, predicates, window=none) %}
  {% set updated = get_merge_update_columns(config.get('merge_update_columns'), config.get('merge_exclude_columns'), columns) %}
  {% set key_match = get_merge_unique_key_match('DBT_INTERNAL_SOURCE.' ~ key | trim, 'DBT_INTERNAL_DEST.' ~ key | trim)
                     if key and key is string else none %}
  {% do return(adapter.upsert_sql(strategy, target, source, columns, key, predicates, updated, key_match, window)) %}
{% endmacro %}

{% macro rabbet_batch_arguments(batch) %}
  {% do return([
    batch.target_relation, batch.temp_relation, batch.get('unique_key'), batch.dest_columns, batch.get('incremental_predicates'),
  ]) %}
{% endmacro %}

{% macro rabbet_as_list(value) %}{% do return([value] if value is string else (value or []) | list) %}{% endmacro %}
