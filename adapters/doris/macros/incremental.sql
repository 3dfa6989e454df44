{# What the strategies and snapshots need beyond the adapter's plans. #}

{% macro doris__rabbet_default_strategy(unique_key) %}{% do return('merge' if unique_key else 'append') %}{% endmacro %}

{% macro doris__rabbet_null_safe_equal(left, right) %}{{ left }} <=> {{ right }}{% endmacro %}

{# A strategy of the project's own may rely on the table as it is. #}
{% macro doris__rabbet_ready_table(relation, staged, strategy, key) %}
  {% if strategy in ['default', 'append', 'merge', 'auto'] and not rabbet_is_keyed_by(relation, doris_unique_key()) %}
    {% do rabbet_remake_table(relation) %}
  {% endif %}
{% endmacro %}

{% macro doris__get_incremental_merge_sql(arg_dict) %}
  {% if not arg_dict.unique_key %}{% do exceptions.warn('%s has no `unique_key`, so `merge` only appends its rows.' % model.name) %}{% endif %}
  {% do return(dbt.default__get_incremental_merge_sql(rabbet_with_whole_rows(arg_dict))) %}
{% endmacro %}

{% macro doris__get_incremental_auto_sql(arg_dict) %}
  {% do return(dbt.default__get_incremental_auto_sql(rabbet_with_whole_rows(arg_dict))) %}
{% endmacro %}

{#
  Two adapters for dbt have the type `doris`. In dbt-doris this strategy upserts by its key, or appends if it has none.
  In dbt-for-apache-doris it overwrites, and takes no key. Where a model could mean either, no row is risked.
#}
{% macro doris__get_incremental_insert_overwrite_sql(arg_dict) %}
  {% set table, key = arg_dict.target_relation, arg_dict.unique_key %}
  {% set says_what = config.get('overwrite_partitions') is not none or config.get('overwrite_table') %}
  {% if key and (says_what or not rabbet_is_keyed_by(table, key)) %}
    {% do exceptions.raise_compiler_error(
      '`insert_overwrite` with a `unique_key` updates a Unique Key table with that key, and overwrites nothing. '
      'To update %s by the key, use the `merge` strategy. To overwrite, remove `unique_key`.' % table
    ) %}
  {% elif key %}
    {% do return(get_incremental_merge_sql(arg_dict)) %}
  {% elif not says_what and ('is_incremental' in model.raw_code or table.render() in model.compiled_code) %}
    {% do exceptions.raise_compiler_error(
      '`insert_overwrite` would replace all of %s by a batch that may hold only its new rows. '
      'To add them, use the `append` strategy. To overwrite, set `overwrite_partitions`, or `overwrite_table: true`.' % table
    ) %}
  {% endif %}
  {% do return(dbt.default__get_incremental_insert_overwrite_sql(arg_dict)) %}
{% endmacro %}

{# Each batch has a partition, which is replaced even by no rows. A row outside it fails the batch. #}
{% macro doris__get_incremental_microbatch_sql(arg_dict) -%}
  {% set columns = arg_dict.dest_columns | map(attribute='quoted') | join(', ') -%}
alter table {{ arg_dict.target_relation }} add partition if not exists {{ doris_batch_partition() }};
insert overwrite table {{ arg_dict.target_relation }} partition ({{ doris_batch_partition().split(' ')[0] }}) ({{ columns }})
select {{ columns }} from {{ arg_dict.temp_relation }}
{%- endmacro %}

{# The name and range of the batch's partition. The name is dbt-doris's, so that either tool finds the other's. #}
{% macro doris_batch_partition() -%}
  {% if config.get('unique_key') or rabbet_predicates() or (config.get('properties') or {}).get('dynamic_partition.enable') | lower == 'true' -%}
    {% do rabbet_unsupported('`microbatch` with a `unique_key`, predicates or dynamic partitions') -%}
  {% endif -%}
  {% set start, end = model.batch.event_time_start, model.batch.event_time_end -%}
  {{ adapter.quote('dbt_mb_' ~ model.batch.id | replace('T', '')) }} values [('{{ start.strftime('%Y-%m-%d %H:%M:%S') }}'), ('{{ end.strftime('%Y-%m-%d %H:%M:%S') }}'))
{%- endmacro %}

{# Only a Unique Key table can be updated, so a snapshot is rewritten beside its table. #}
{% macro doris__snapshot_merge_sql(target, source, insert_cols) -%}
  {% if not run_query('select 1 from %s limit 1' % source) | length %}{% do return('select 1') %}{% endif -%}
  {% set next = make_temp_relation(target, '__dbt_next') -%}
  {% do adapter.stage('create table %s like %s' % (next, target), next) -%}
{{ rabbet_snapshot_rewrite_sql(next, target, source, insert_cols) }};
{{ doris_replace_sql(target, next) }}
{%- endmacro %}

{% macro doris__snapshot_hash_arguments(args) -%}
  md5(concat_ws('|'{% for part in args %}, coalesce(cast({{ part }} as char), ''){% endfor %}))
{%- endmacro %}

{% macro doris__snapshot_get_time() %}now(){% endmacro %}

{% macro doris__snapshot_string_as_time(timestamp) %}cast({{ rabbet_literal(timestamp) }} as datetime){% endmacro %}
