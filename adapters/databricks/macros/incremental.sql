{# Batches and snapshots. A batch is a temporary view, so nothing is written but the table itself. #}

{% macro databricks__rabbet_default_strategy(unique_key) %}{% do return('merge') %}{% endmacro %}

{% macro databricks__rabbet_null_safe_equal(left, right) %}{{ left }} <=> {{ right }}{% endmacro %}

{% macro databricks_is_keyed_auto() %}
  {% do return(config.get('materialized') == 'incremental' and config.get('incremental_strategy') == 'auto' and config.get('unique_key')) %}
{% endmacro %}

{# `auto` reads its batch twice, to check the key and to merge. Only a table is sure to give the same rows both times. #}
{% macro databricks__make_temp_relation(base_relation, suffix) %}
  {% set view = dbt.default__make_temp_relation(base_relation, suffix).incorporate(type='view') %}
  {% do return(base_relation.incorporate(type='table', path={'identifier': view.identifier}) if databricks_is_keyed_auto() else view) %}
{% endmacro %}

{# A new constraint or policy is in force before the rows come. #}
{% macro databricks__rabbet_before_batch(relation) %}{% do databricks_apply_config_changes(relation) %}{% endmacro %}

{#
  The plans match nulls anyway, and each look at the batch runs the model again. So it is searched only if the table has
  a row with no key, which it could cost.
#}
{% macro databricks__rabbet_find_null_keys(strategy, parts, relation, staged) %}
  {% set names = [] %}
  {% for part in parts %}{% do names.append(databricks_quoted(part)) %}{% endfor %}
  {% set search = 'select 1 from %s where %s is null limit 1' % (relation, names | join(' is null and ')) %}
  {% if adapter.nulls_match() is not none or not run_query(search) | length %}{% do return([]) %}{% endif %}
  {% do return(dbt.default__rabbet_find_null_keys(strategy, names, relation, staged)) %}
{% endmacro %}

{% macro databricks__get_incremental_append_sql(arg_dict) %}
  {% set selected = get_list_of_column_names(adapter.get_exact_columns(arg_dict.temp_relation)) | map('lower') | list %}
  {% set shared = [] %}
  {% for column in adapter.get_exact_columns(arg_dict.target_relation) if column.name | lower in selected %}
    {% do shared.append(column) %}
  {% endfor %}
  {% do return(get_insert_into_sql(arg_dict.target_relation, arg_dict.temp_relation, shared)) %}
{% endmacro %}

{% macro databricks__get_delete_insert_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) %}
  {% set rows, columns = databricks_whole_rows(target, source, dest_columns) %}
  {% set upsert = adapter.upsert_sql('delete+insert', target, rows, columns, unique_key, incremental_predicates) %}
  {% if not unique_key or adapter.has_dbr_capability('replace_on') %}{% do return(upsert) %}{% endif %}
  {% do return(databricks_replace_by_merge_sql(target, rows, columns, unique_key, rabbet_as_list(incremental_predicates))) %}
{% endmacro %}

{#
  `replace on` for an older runtime. A `delete` and an `insert` would be two commits, and the batch is a view, which
  the first could change. So one merge gets each key once, to delete by, and each row, to insert.
#}
{% macro databricks_replace_by_merge_sql(target, rows, columns, unique_key, predicates) -%}
  {% set names, key = columns | map(attribute='quoted') | list, [] -%}
  {% for name in rabbet_as_list(unique_key) %}{% do key.append(databricks_quoted(name) | lower) %}{% endfor -%}
  {% set batch = '%s where (%s\n)' % (rows, (predicates or ['true']) | join('\n) and (')) -%}
merge into {{ target }} as held
using (
  select false as rabbet_is_key, {{ names | join(', ') }} from {{ batch }}
  union all
  select true{% for name in names %}, {{ name if name | lower in key else 'null as ' ~ name }}{% endfor %} from {{ batch }} group by {{ key | join(', ') }}
) as fresh
on fresh.rabbet_is_key{% for name in key %} and held.{{ name }} <=> fresh.{{ name }}{% endfor %}
when matched then delete
when not matched and not fresh.rabbet_is_key then insert ({{ names | join(', ') }}) values (fresh.{{ names | join(', fresh.') }})
{%- endmacro %}

{% macro get_incremental_replace_where_sql(arg_dict) %}
  {% do return(adapter.dispatch('get_incremental_replace_where_sql', 'dbt')(arg_dict)) %}
{% endmacro %}
{% macro databricks__get_incremental_replace_where_sql(arg_dict) %}
  {% do return(rabbet_upsert_sql('replace_where', *rabbet_batch_arguments(databricks_whole_batch(arg_dict)))) %}
{% endmacro %}

{% macro databricks__get_incremental_microbatch_sql(arg_dict) %}
  {% do return(dbt.default__get_incremental_microbatch_sql(databricks_whole_batch(arg_dict))) %}
{% endmacro %}

{# Without `replace on`, a cluster overwrites the batch's partitions, and a SQL warehouse the whole table. #}
{% macro databricks__get_incremental_insert_overwrite_sql(arg_dict) %}
  {% set batch = databricks_whole_batch(dict(arg_dict, dest_columns=adapter.get_exact_columns(arg_dict.temp_relation))) %}
  {% set is_cluster = adapter.is_cluster() %}
  {% if (adapter.has_dbr_capability('replace_on') if is_cluster else adapter.behavior.use_replace_on_for_insert_overwrite.no_warn) %}
    {% do return(dbt.default__get_incremental_insert_overwrite_sql(batch)) %}
  {% elif is_cluster and config.get('partition_by') %}
    {% do run_query('set spark.sql.sources.partitionOverwriteMode = DYNAMIC') %}
  {% elif config.get('partition_by') or config.get('liquid_clustered_by') %}
    {% set cause = 'Before Databricks Runtime 17.1' if is_cluster else 'With `use_replace_on_for_insert_overwrite` off' %}
    {% do adapter.warn_once(cause ~ ', `insert_overwrite` replaces the whole table of %s.' % model.name) %}
  {% endif %}
  {% do return('insert overwrite table %s by name\nselect %s from %s'
               % (batch.target_relation, batch.dest_columns | map(attribute='quoted') | join(', '), batch.temp_relation)) %}
{% endmacro %}

{% macro databricks_whole_batch(batch) %}
  {% set rows, columns = databricks_whole_rows(batch.target_relation, batch.temp_relation, batch.dest_columns) %}
  {% do return(dict(batch, temp_relation=rows, dest_columns=columns)) %}
{% endmacro %}

{# Gives the batch, with a null for each column of the table that is not written, and the table's columns. #}
{% macro databricks_whole_rows(target, source, written) %}
  {% set columns, nulls = adapter.get_exact_columns(target), [] %}
  {% set names = get_list_of_column_names(written or columns) | map('lower') | list %}
  {% for column in columns if column.name | lower not in names %}
    {% do nulls.append('cast(null as %s) as %s' % (column.data_type, column.quoted)) %}
  {% endfor %}
  {% set selected = (written or []) | map(attribute='quoted') | list + nulls %}
  {% do return(('(select %s from %s)' % (selected | join(', '), source) if nulls else source, columns)) %}
{% endmacro %}

{#
  The values decide, even where a wider type is known: a table takes one only with `delta.enableTypeWidening`.
  A cast pairs a struct's fields by position, so those with other fields are left to the warehouse.
#}
{% macro databricks__rabbet_cast_changes(column, type, may_overflow) %}
  {% if not rabbet_is_quantity(column) %}{% do return(dbt.default__rabbet_cast_changes(column, type, may_overflow)) %}{% endif %}
  {% set fields = modules.re.compile('[^<>,:]+[:<]') %}
  {% if fields.findall(type) != fields.findall(column.data_type) %}{% do return(none) %}{% endif %}
  {% set form = 'to_json(%s)' if 'map<' in type else '%s' %}
  {% set back = 'try_cast(try_cast(%s as %s) as %s)' % (column.quoted, type, column.data_type) %}
  {% do return('not (%s <=> %s)' % (form % back, form % column.quoted)) %}
{% endmacro %}

{# Names match in any letter case. #}
{% macro databricks__check_for_schema_changes(source_relation, target_relation) %}
  {% set changes = dbt.default__check_for_schema_changes(source_relation, target_relation) %}
  {% set added, missing = changes.source_not_in_target | list, changes.target_not_in_source | list %}
  {% for new in changes.source_not_in_target %}
    {% for old in changes.target_not_in_source if old.name | lower == new.name | lower %}
      {% do added.remove(new) %}{% do missing.remove(old) %}
      {% if old.data_type != new.data_type %}
        {% do changes.new_target_types.append(dict(column_name=old.name, new_type=new.data_type)) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% do return(dict(
    changes, source_not_in_target=added, target_not_in_source=missing,
    schema_changed=(added + missing + changes.new_target_types) | length > 0,
  )) %}
{% endmacro %}

{% macro databricks__build_snapshot_table(strategy, sql) %}
  {% do return(dbt.default__build_snapshot_table(strategy, adapter.clean_sql(sql))) %}
{% endmacro %}

{% macro databricks__snapshot_staging_table(strategy, source_sql, target_relation) %}
  {% do return(dbt.default__snapshot_staging_table(strategy, adapter.clean_sql(source_sql), target_relation)) %}
{% endmacro %}

{% macro databricks__snapshot_check_column_exists(column_name, existing_columns) %}
  {% do return(column_name | lower in existing_columns | map('lower') | list) %}
{% endmacro %}

{% macro databricks__snapshot_hash_arguments(args) -%}
  md5({% for part in args %}{{ " || '|' || " if not loop.first }}coalesce(cast({{ part }} as string), ''){% endfor %})
{%- endmacro %}

{% macro databricks__snapshot_merge_sql(target, source, insert_cols) -%}
  {{ rabbet_merge_snapshot(target, source, insert_cols) }}
{%- endmacro %}
