{# Batches. A staged table is billed for being read, so a strategy that reads the batch once reads the query itself. #}

{% macro bigquery__rabbet_default_strategy(unique_key) %}{% do return('merge') %}{% endmacro %}

{% macro bigquery__rabbet_fits_unstaged(relation, select, strategy) %}
  {% set partition = adapter.parse_partition_by(config.get('partition_by')) %}
  {% set needs_table = strategy in ['insert_overwrite', 'microbatch'] and (not config.get('partitions') or (partition and partition.copy_partitions)) %}
  {% set given = none if needs_table or rabbet_has_contract() else bigquery_dry_run(select) %}
  {% if not given %}{% do return(none) %}{% endif %}
  {% set columns = rabbet_written_columns(relation) %}
  {% do rabbet_check_column_list(columns) %}
  {% do return(columns if bigquery_shape(columns) | reject('in', bigquery_shape(given)) | list == [] else none) %}
{% endmacro %}

{% macro bigquery_shape(columns) %}
  {% set shape = [] %}
  {% for column in columns %}{% do shape.append((column.name | lower, column.data_type)) %}{% endfor %}
  {% do return(shape) %}
{% endmacro %}

{% macro bigquery__rabbet_has_staged_rows(staged) %}
  {% do return(bigquery_resources([staged])[0].get('numRows') != '0') %}
{% endmacro %}

{% macro bigquery__rabbet_fail_if(condition) %}if({{ condition }}, error(concat('rabbet', '_guard')), true){% endmacro %}

{# A header's variables and functions last for one job. Only the model's own query can use `_dbt_max_partition`. #}
{% macro bigquery_with_header(source, sql) %}
  {% set header = rabbet_sql_header() if '_dbt_max_partition' in source | string else config.get('sql_header') %}
  {% do return(header ~ '\n' ~ sql if header else sql) %}
{% endmacro %}

{% macro bigquery__get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) %}
  {% set rows, columns = bigquery_with_ingestion_time(source, dest_columns) %}
  {% do return(bigquery_with_header(source, default__get_merge_sql(target, rows, unique_key, columns, incremental_predicates))) %}
{% endmacro %}

{% macro bigquery__get_merge_unique_key_match(source_unique_key, target_unique_key) %}
  {% set both_null = '({0} is null and {1} is null) or ' if adapter.behavior.enable_truthy_nulls_equals_macro.no_warn else '' %}
  {% do return((both_null ~ '{0} = {1}').format(source_unique_key, target_unique_key)) %}
{% endmacro %}

{% macro bigquery__get_incremental_append_sql(arg_dict) %}
  {% do return(bigquery_with_header(arg_dict.temp_relation, default__get_incremental_append_sql(arg_dict))) %}
{% endmacro %}

{% macro bigquery__get_incremental_auto_sql(arg_dict) %}
  {% do return(bigquery_with_header(arg_dict.temp_relation, default__get_incremental_auto_sql(arg_dict))) %}
{% endmacro %}

{% macro bigquery__get_incremental_insert_overwrite_sql(arg_dict) %}
  {% do return(bigquery_overwrite_sql(arg_dict, default__get_incremental_insert_overwrite_sql)) %}
{% endmacro %}

{% macro bigquery__get_incremental_microbatch_sql(arg_dict) %}
  {% do return(bigquery_overwrite_sql(arg_dict, default__get_incremental_microbatch_sql)) %}
{% endmacro %}

{% macro bigquery_overwrite_sql(batch, plan) %}
  {% set table, staged = batch.target_relation, batch.temp_relation %}
  {% set rows, columns = bigquery_with_ingestion_time(staged, batch.dest_columns) %}
  {# Planned first, since that checks the config. #}
  {% set merge = plan(dict(batch, temp_relation=rows, dest_columns=columns)) %}
  {% set partition = adapter.parse_partition_by(config.get('partition_by')) %}
  {% if partition.copy_partitions and staged is not string and staged != table and bigquery_copy_partitions(staged, table, partition) %}
    {% do adapter.keep_after_node(staged) %}
    {% do return('drop table if exists ' ~ staged) %}
  {% elif adapter.is_overridden(['get_insert_overwrite_merge_sql']) %}
    {% do return(bigquery_projects_overwrite_sql(table, rows, columns, partition)) %}
  {% endif %}
  {% do return(bigquery_with_header(staged, merge) if config.get('partitions') else merge) %}
{% endmacro %}

{% macro bigquery_projects_overwrite_sql(table, rows, columns, partition) -%}
  {% set listed = config.get('partitions') -%}
  {% set replaced = '(%s)' % listed | join(', ') if listed else 'unnest(dbt_partitions_for_replacement)' -%}
  {% if not listed -%}
    {% set value = 'timestamp_trunc(_PARTITIONTIME, %s)' % partition.granularity if partition.time_ingestion_partitioning else partition.render_wrapped() -%}
    {% set type = partition.data_type_for_partition() -%}
declare dbt_partitions_for_replacement array<{{ type }}> default (
  select array_agg(distinct cast({{ value }} as {{ type }}) ignore nulls) from {{ rows }} as DBT_INTERNAL_SOURCE
);
  {% endif -%}
  {{ get_insert_overwrite_merge_sql(table, rows, columns, [partition.render_wrapped('DBT_INTERNAL_DEST') ~ ' in ' ~ replaced]) }}
{%- endmacro %}

{# These serve a project's own copy of dbt's materialization. #}
{% macro dbt_bigquery_validate_get_incremental_strategy(config) %}
  {% set strategy = config.get('incremental_strategy') or 'merge' %}
  {% if strategy not in ['merge', 'insert_overwrite', 'microbatch'] %}
    {% do exceptions.raise_compiler_error('`incremental_strategy` must be `merge`, `insert_overwrite` or `microbatch`, not ' ~ strategy) %}
  {% endif %}
  {% do return(strategy) %}
{% endmacro %}

{% macro bq_create_table_as(partition_by, temporary, relation, compiled_code, language='sql') %}
  {% do return(create_table_as(temporary, relation, compiled_code, language)) %}
{% endmacro %}

{% macro bq_generate_incremental_build_sql(
  strategy, tmp_relation, target_relation, sql, unique_key, partition_by, partitions, dest_columns, tmp_relation_exists,
  copy_partitions, incremental_predicates
) %}
  {% set is_staged = tmp_relation_exists or (strategy != 'merge' and (copy_partitions or not partitions)) %}
  {% if is_staged and not tmp_relation_exists %}{% do adapter.stage(create_table_as(true, tmp_relation, sql), tmp_relation) %}{% endif %}
  {% do return(adapter.get_incremental_strategy_macro(context, strategy)(dict(
    target_relation=target_relation, temp_relation=tmp_relation if is_staged else '(\n%s\n)' % sql, unique_key=unique_key,
    dest_columns=bigquery_without(dest_columns, '_PARTITIONTIME'), incremental_predicates=incremental_predicates,
  ))) %}
{% endmacro %}
