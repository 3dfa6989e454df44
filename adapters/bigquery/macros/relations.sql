{# Changing relations and their columns. BigQuery allows a table five such changes in ten seconds, so they are batched. #}

{% macro bigquery__drop_table(relation) %}drop table if exists {{ relation }}{% endmacro %}

{% macro bigquery__drop_view(relation) %}drop view if exists {{ relation }}{% endmacro %}

{% macro bigquery__drop_materialized_view(relation) %}drop materialized view if exists {{ relation }}{% endmacro %}

{% macro bigquery__get_drop_sql(relation) %}
  {% set kind = {'external': 'external table', 'function': 'function'}.get(relation.type ~ '') %}
  {% do return('drop %s if exists %s' % (kind, relation) if kind else default__get_drop_sql(relation)) %}
{% endmacro %}

{# The condition on the clock keeps BigQuery from answering out of its cache, with the columns of an earlier table. #}
{% macro bigquery__get_empty_subquery_sql(select_sql, select_sql_header=none) -%}
{{ select_sql_header or '' }}
select * from (
{{ select_sql }}
) as __dbt_sbq where false and current_timestamp() = current_timestamp() limit 0
{%- endmacro %}

{% macro bigquery__alter_relation_add_remove_columns(relation, add_columns=none, remove_columns=none) -%}
  {% do adapter.alter_table_add_remove_columns(relation, add_columns, remove_columns) %}
{%- endmacro %}

{# `alter column` only widens a number. For any other change the table is written anew. #}
{% macro bigquery__alter_column_type(relation, column_name, new_column_type) -%}
  {% set name, partition = adapter.quote(column_name), adapter.parse_partition_by(config.get('partition_by')) -%}
  {% set held = adapter.get_exact_columns(relation) | selectattr('name', '==', column_name) | map(attribute='data_type') | join -%}
  {% set numbers = ['INT64', 'NUMERIC', 'BIGNUMERIC', 'FLOAT64'] -%}
  {% set widens = held in numbers[:2] and new_column_type | upper in numbers[numbers.index(held) + 1:] -%}
  {% if not widens and partition and partition.time_ingestion_partitioning -%}
    {% do exceptions.raise_database_error('a copy of %s would lose its times of ingestion, so `%s` needs --full-refresh for its new type' % (relation, column_name)) -%}
  {% elif not widens and bigquery_has_policy(relation) -%}
    {% do exceptions.raise_database_error(
      'the column `%s` can take its new type only in a copy of %s, which would lose its policies and what they hide.\n' % (column_name, relation)
      ~ 'Cast the column in the query to the type that it has, or use --full-refresh.'
    ) -%}
  {% endif -%}
  {% call statement('alter_column_type') -%}
    {% if widens -%}
alter table {{ relation }} alter column {{ name }} set data type {{ new_column_type }}
    {%- else -%}
create or replace table {{ relation }}
{{ bigquery_layout_sql() }}{{ bigquery_table_options(config, model) }} as
select * replace (cast({{ name }} as {{ new_column_type }}) as {{ name }}) from {{ relation }}
      {%- if partition %} where {{ partition.field }} is null or {{ partition.field }} is not null{% endif %}
    {%- endif %}
  {%- endcall %}
{%- endmacro %}

{# Whether it has a policy on its rows or on a column, which `create or replace` would drop. #}
{% macro bigquery_has_policy(relation) %}
  {% set fields = tojson(bigquery_resources([relation])[0].schema) %}
  {% do return(modules.re.search('"policyTags": {"names": \\["|"dataPolicies": \\[{', fields) is not none
               or bigquery_api('row_policies', of=bigquery_name(relation)) | length > 0) %}
{% endmacro %}

{# An extract's copy that has a policy is filled in place, which is billed. #}
{% macro bigquery__rabbet_refill_copy(fresh, copy) %}
  {% if not bigquery_has_policy(copy) %}{% do return(rabbet_put_in_place(fresh, copy)) %}{% endif %}
  {% set changes = rabbet_copy_column_changes(fresh, copy) %}
  {% if changes.gone or changes.moved %}
    {% do exceptions.raise_compiler_error(
      'the new rows do not fit the columns of %s, and a new table would lack its policies. Alter the table, or drop it.' % (copy,)
    ) %}
  {% endif %}
  {% do alter_relation_add_remove_columns(copy, changes.added, []) %}
  {% do run_query(dbt.default__get_insert_overwrite_merge_sql(copy, fresh, changes.wanted, [], false)) %}
  {% do return(fresh) %}
{% endmacro %}

{# Arrays and structs cannot be compared, and BigQuery refuses one of another type. #}
{% macro bigquery__rabbet_cast_changes(column, type, may_overflow) %}
  {% do return(none if '<' in type ~ column.data_type else dbt.default__rabbet_cast_changes(column, type, may_overflow)) %}
{% endmacro %}

{# No SQL adds a field to a struct, so the table's schema takes the batch's through the API. #}
{% macro bigquery__process_schema_changes(on_schema_change, source_relation, target_relation) %}
  {% if on_schema_change in ['append_new_columns', 'sync_all_columns'] %}
    {% set staged, held = bigquery_resources([source_relation, target_relation]) %}
    {% set fields = held.schema.fields %}
    {% if bigquery_add_fields(fields, staged.schema.fields, is_nested=false) %}
      {% do bigquery_api('patch', of=bigquery_name(target_relation), with=dict(schema=dict(fields=fields))) %}
    {% endif %}
  {% endif %}
  {% do return(default__process_schema_changes(on_schema_change, source_relation, target_relation)) %}
{% endmacro %}

{# Gives whether it added any. #}
{% macro bigquery_add_fields(held, wanted, is_nested=true) %}
  {% set added = [] %}
  {% for field in wanted %}
    {% for known in held if known.name | lower == field.name | lower %}
      {% do added.append(known.get('fields') and bigquery_add_fields(known.fields, field.get('fields') or [])) %}
    {% else %}
      {% if is_nested %}{% do held.append(field) %}{% do added.append(true) %}{% endif %}
    {% endfor %}
  {% endfor %}
  {% do return(added | select | list | length > 0) %}
{% endmacro %}
