{# Creating tables and views. `create or replace` is atomic, but cannot change a type, the partitions or the clusters. #}

{% macro bigquery__rabbet_rebuild(relation, select) %}
  {% set existing = bigquery_existing(relation) %}
  {% set partition = adapter.parse_partition_by(config.get('partition_by')) if not relation.is_view else none %}
  {% set is_replaceable = not existing or (
    existing.type == relation.type and (relation.is_view or adapter.is_replaceable(existing, partition, config.get('cluster_by')))
  ) %}
  {# A table by time of ingestion is made empty and then filled. #}
  {% if relation.is_table and (not is_replaceable or (partition and partition.time_ingestion_partitioning)) %}
    {% do return(rabbet_put_in_place(rabbet_build_aside(relation, select), relation)) %}
  {% elif not is_replaceable %}
    {% if relation.is_view and not should_full_refresh() %}{% do exceptions.relation_wrong_type(existing, 'view') %}{% endif %}
    {# A view cannot be renamed, so its query is tried before the old relation goes. #}
    {% do run_query(get_empty_subquery_sql(select, rabbet_sql_header())) %}
    {% do adapter.drop_relation(existing) %}
  {% endif %}
  {% call statement('main') %}{{ get_create_sql(relation, select) }}{% endcall %}
  {% for place in config.get('grant_access_to') or [] if relation.is_view %}{% do adapter.grant_access_to(relation, 'view', none, place) %}{% endfor %}
  {% do return(none) %}
{% endmacro %}

{# A copy shares the storage of its original, and unlike a rename it can replace a table in one step. #}
{% macro bigquery__rabbet_put_in_place(fresh, relation) %}
  {% set existing = bigquery_existing(relation) %}
  {% if existing %}
    {% set old, new = bigquery_resources([existing, fresh]) %}
    {% if old and (not existing.is_table or bigquery_layout(old) != bigquery_layout(new)) %}{% do adapter.drop_relation(existing) %}{% endif %}
  {% endif %}
  {% do run_query('create or replace table %s copy %s' % (relation, fresh)) %}
  {% do adapter.cache_added(relation.incorporate(type='table')) %}
  {% do return(fresh) %}
{% endmacro %}

{# The cache matches names in any letter case, as suits columns. Tables that differ in case are different tables. #}
{% macro bigquery_existing(relation) %}
  {% set found = load_cached_relation(relation) %}
  {% do return(found if found and found.identifier == relation.identifier else none) %}
{% endmacro %}

{% macro bigquery_layout(table) %}
  {% set time, numbers = table.get('timePartitioning') or {}, table.get('rangePartitioning') or {} %}
  {% set range = numbers.get('range') or {} %}
  {% do return([
    time.get('field') or numbers.get('field') or '', time.get('type', ''), range.get('start', ''), range.get('end', ''), range.get('interval', ''),
  ] | map('lower') | list + (table.get('clustering') or {}).get('fields', []) | map('lower') | list) %}
{% endmacro %}

{% macro bigquery_wanted_layout(partition, clusters) %}
  {% set wanted = dict(clustering=dict(fields=rabbet_as_list(clusters))) %}
  {% if partition and partition.range %}
    {% do wanted.update(rangePartitioning=partition) %}
  {% elif partition %}
    {% set field = none if partition.time_ingestion_partitioning else partition.field %}
    {% do wanted.update(timePartitioning=dict(field=field, type=partition.granularity)) %}
  {% endif %}
  {% do return(bigquery_layout(wanted)) %}
{% endmacro %}

{% macro bigquery__create_table_as(temporary, relation, compiled_code, language='sql') -%}
  {% if language == 'python' %}{% do return(rabbet_python_writer(temporary, relation, compiled_code)) %}{% endif -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(compiled_code) %}{% endif -%}
  {% set partition = adapter.parse_partition_by(config.get('partition_by')) -%}
  {% if temporary -%}
    {% set is_copied = partition and partition.copy_partitions and not partition.time_ingestion_partitioning -%}
    {% do return(bigquery_scratch_table_sql(relation, compiled_code, bigquery_layout_sql() if is_copied else '')) -%}
  {% elif partition and partition.time_ingestion_partitioning -%}
    {% do return(bigquery_ingestion_table_sql(relation, compiled_code, partition)) -%}
  {% endif -%}
{{ rabbet_sql_header() }}
create or replace table {{ relation }}{{ ' ' ~ get_table_columns_and_constraints() if rabbet_has_contract() }}
{{ bigquery_layout_sql() }}{{ bigquery_table_options(config, model) }} as (
{{ get_select_subquery(compiled_code) if rabbet_has_contract() else compiled_code }}
);
{%- endmacro %}

{% macro bigquery_scratch_table_sql(relation, select, layout='') -%}
{{ rabbet_sql_header() }}
create or replace table {{ relation }}
{{ layout }}{{ bigquery_table_options(config, model, true) }} as (
{{ select }}
);
{%- endmacro %}

{% macro bigquery__create_view_as(relation, sql) -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
{{ rabbet_sql_header() }}
create or replace view {{ relation }} {{ bigquery_view_options(config, model) }} as (
{{ sql }}
);
{%- endmacro %}

{% macro bigquery__get_replace_view_sql(relation, sql) %}{% do return(create_view_as(relation, sql)) %}{% endmacro %}

{# A script must start with its declarations, and `_dbt_max_partition` is one. #}
{% macro bigquery__rabbet_sql_header() -%}
  {% set partition = adapter.parse_partition_by(config.get('partition_by'))
                     if execute and model is defined and model and '_dbt_max_partition' in (model.get('compiled_code') or '') -%}
  {% if partition -%}
    {% set column = partition.time_partitioning_field() if partition.time_ingestion_partitioning else partition.field -%}
declare _dbt_max_partition {{ partition.data_type_for_partition() }}
    {%- if load_cached_relation(this) %} default (
  select max({{ column }}) from {{ this }} where {{ column }} is not null
)   {%- endif %};
{% endif -%}
  {{ config.get('sql_header') or '' }}
{%- endmacro %}

{% macro bigquery__can_clone_table() %}{% do return(true) %}{% endmacro %}

{% macro bigquery__create_or_replace_clone(this_relation, defer_relation) -%}
drop table if exists {{ this_relation }};
create table {{ this_relation }} clone {{ defer_relation }}
{%- endmacro %}

{% macro bigquery__scalar_function_body_sql() %}(
{{ model.compiled_code }}
){% endmacro %}

{% macro bigquery__scalar_function_volatility_sql() -%}
  {% if config.get('volatility') %}{% do exceptions.warn('BigQuery takes no `volatility` for a function.') %}{% endif %}
{%- endmacro %}
