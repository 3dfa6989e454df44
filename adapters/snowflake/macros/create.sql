{# Creating tables and views. `create or replace` is atomic, so a relation is built under its own name. #}

{% macro snowflake__rabbet_rebuild(relation, select) %}
  {% set existing = load_cached_relation(relation) %}
  {% set has_iceberg = existing and (existing.is_iceberg_format or (not relation.is_view and snowflake_wants_iceberg(config))) %}
  {% if has_iceberg and (existing.type != relation.type or snowflake_changes_format(existing)) %}
    {# An Iceberg table is not built under another name, so its query is tried before the old relation goes. #}
    {% do get_column_schema_from_query(select, rabbet_sql_header()) %}
    {% do adapter.drop_relation(existing) %}
  {% elif existing and existing.type != relation.type %}
    {% do return(rabbet_put_in_place(rabbet_build_aside(relation, select), relation)) %}
  {% endif %}
  {% call statement('main') %}{{ get_create_sql(relation, select) }}{% endcall %}
  {% if not relation.is_view and snowflake_wants_iceberg(config) %}{% do adapter.cache_added(relation.incorporate(table_format='iceberg')) %}{% endif %}
  {% do return(none) %}
{% endmacro %}

{# The key is checked in a temporary table. One with the model's policies might not show all its rows. #}
{% macro snowflake__rabbet_first_build(relation, select, strategy) %}
  {% if strategy == 'auto' and config.get('unique_key') %}
    {% set staged = rabbet_stage_with_one_row_a_key(rabbet_with_suffix(relation, '__dbt_rows'), select) %}
    {% set backup = rabbet_rebuild(relation, 'select * from ' ~ staged) %}
    {% do adapter.unstage(staged) %}
    {% do return(backup) %}
  {% endif %}
  {% do return(dbt.default__rabbet_first_build(relation, select, strategy)) %}
{% endmacro %}

{# Grants go with a swapped table, so one that must keep them is replaced by a copy. #}
{% macro snowflake__rabbet_put_in_place(fresh, relation) %}
  {% set existing = load_cached_relation(relation) %}
  {% if not (existing and existing.is_table and fresh.is_table) %}
    {% do drop_relation_if_exists(existing) %}
    {% do adapter.rename_relation(fresh, relation) %}
    {% do return(none) %}
  {% endif %}
  {% if config is defined and config and config.get('copy_grants') %}
    {% do run_query(snowflake_table_sql(relation, 'select * from ' ~ fresh)) %}
  {% else %}
    {% do run_query('alter table %s swap with %s' % (fresh, relation)) %}
  {% endif %}
  {% do return(fresh) %}
{% endmacro %}

{% macro snowflake__get_create_sql(relation, sql) %}
  {% set create = snowflake__get_create_dynamic_table_as_sql if relation.is_dynamic_table else default__get_create_sql %}
  {% do return(create(relation, sql)) %}
{% endmacro %}

{% macro snowflake__create_table_as(temporary, relation, compiled_code, language='sql') -%}
  {% if language == 'python' %}{% do return(py_write_table(compiled_code, relation, temporary)) %}{% endif -%}
  {% if temporary %}{% do return(snowflake__create_table_temporary_sql(relation, compiled_code)) %}{% endif -%}
  {% set create = snowflake__create_table_built_in_sql if snowflake_wants_iceberg(config) else snowflake__create_table_info_schema_sql -%}
  {% do return(create(relation, compiled_code)) %}
{%- endmacro %}

{% macro snowflake__create_table_info_schema_sql(relation, compiled_code) -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(compiled_code) %}{% endif -%}
{{ rabbet_sql_header() }}
{{ snowflake_table_sql(relation, compiled_code) }}
{%- endmacro %}

{% macro snowflake__create_table_built_in_sql(relation, compiled_code) -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(compiled_code) %}{% endif -%}
{{ rabbet_sql_header() }}
{{ snowflake_table_sql(relation, compiled_code, is_iceberg=true) }}
{%- endmacro %}

{% macro snowflake_table_sql(relation, select, is_iceberg=false) -%}
  {% set keys, partitions = rabbet_as_list(config.get('cluster_by')) | join(', '), rabbet_as_list(config.get('partition_by')) | join(', ') -%}
  {% set select = get_select_subquery(select) if rabbet_has_contract() else select -%}
  {% set table = 'iceberg table' if is_iceberg else 'table' -%}
create or replace {{ table if is_iceberg else snowflake_table_kind() }} {{ relation }}
  {{- ' ' ~ get_table_columns_and_constraints() if rabbet_has_contract() }}
  {{- ' partition by (%s)' % partitions if is_iceberg and partitions }}
  {{- snowflake_iceberg_clauses([
    'iceberg_version', 'storage_serialization_policy', 'data_retention_time_in_days', 'max_data_extension_time_in_days',
  ]) if is_iceberg }}
  {{- ' copy grants' if config.get('copy_grants') }}
  {{- ' copy tags' if config.get('copy_tags') }}
  {{- snowflake_governance() }}
  {{- ' change_tracking = ' ~ config.get('change_tracking') if config.get('change_tracking') is not none }} as (
{{ 'select * from (\n%s\n) order by %s' % (select, keys) if keys else select }}
);
  {%- if keys %}
alter {{ table }} {{ relation }} cluster by ({{ keys }});
    {%- if config.get('automatic_clustering') %}
alter {{ table }} {{ relation }} resume recluster;
    {%- endif %}
  {%- endif %}
{%- endmacro %}

{# As in dbt, a seed with an Iceberg config gets a permanent table of Snowflake's own format. #}
{% macro snowflake_table_kind() %}
  {% do return('transient table' if config.get('transient', true) and not snowflake_wants_iceberg(config) else 'table') %}
{% endmacro %}

{% macro snowflake_governance() -%}
  {{ ' with row access policy ' ~ config.get('row_access_policy') if config.get('row_access_policy') }}
  {{- ' with tag (%s)' % config.get('table_tag') if config.get('table_tag') }}
{%- endmacro %}

{% macro snowflake__create_view_as(relation, sql) %}{% do return(snowflake__create_view_as_with_temp_flag(relation, sql)) %}{% endmacro %}

{% macro snowflake_view_sql(relation, sql) -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
{{ rabbet_sql_header() }}
create or replace {{ 'secure ' if config.get('secure') }}view {{ relation }}
  {{- snowflake_view_columns(sql) if config.persist_column_docs() and model.columns }}
  {{- ' copy grants' if config.get('copy_grants') }}{{ snowflake_governance() }} as (
{{ sql }}
);
{%- endmacro %}

{% macro snowflake__get_replace_view_sql(relation, sql) %}{% do return(create_view_as(relation, sql)) %}{% endmacro %}

{% macro snowflake__get_replace_table_sql(relation, sql) %}{% do return(create_table_as(false, relation, sql)) %}{% endmacro %}

{% macro snowflake__get_create_materialized_view_as_sql(relation, sql) %}
  {% do rabbet_unsupported('a materialized view') %}
{% endmacro %}

{% macro snowflake__can_clone_table() %}{% do return(true) %}{% endmacro %}

{% macro snowflake__create_or_replace_clone(this_relation, defer_relation) -%}
create or replace {{ 'iceberg table' if snowflake_table_words(this_relation) != 'table' else snowflake_table_kind() }} {{ this_relation }} clone {{ defer_relation }}
  {{- ' copy grants' if config.get('copy_grants') }}{{ ' copy tags' if config.get('copy_tags') }}
{%- endmacro %}

{% macro snowflake__scalar_function_body_sql() %}{{ rabbet_literal(model.compiled_code) }}{% endmacro %}

{% macro snowflake__scalar_function_volatility_sql() -%}
  {% if config.get('volatility') == 'stable' %}{% do exceptions.warn('Snowflake has no `stable` functions, so this one is volatile.') %}{% endif -%}
  {{ {'deterministic': 'immutable', 'non-deterministic': 'volatile'}.get(config.get('volatility'), '') }}
{%- endmacro %}
