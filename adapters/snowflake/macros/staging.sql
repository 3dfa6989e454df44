{# Where a batch waits. A view costs nothing, so the model runs only inside the statement that applies it. #}

{# Predicates read the batch by this name. #}
{% macro snowflake__make_temp_relation(base_relation, suffix) %}{% do return(rabbet_with_suffix(base_relation, suffix)) %}{% endmacro %}

{% macro dbt_snowflake_get_tmp_relation_type(strategy, unique_key, language='sql') %}
  {% set kind, is_read_twice = config.get('tmp_relation_type'), strategy in ['delete+insert', 'microbatch'] and unique_key %}
  {% if kind not in [none, 'table', 'transient', 'view'] %}
    {% do exceptions.raise_compiler_error('`tmp_relation_type` must be `table`, `transient` or `view`, not ' ~ kind) %}
  {% elif kind == 'view' and is_read_twice %}
    {% do exceptions.raise_compiler_error('`%s` reads a keyed batch twice, so its `tmp_relation_type` cannot be `view`' % strategy) %}
  {% endif %}
  {% do return(kind or ('table' if language != 'sql' or is_read_twice or not rabbet_is_built_in(strategy) else 'view')) %}
{% endmacro %}

{% macro resolve_incremental_tmp_relation(tmp_relation) %}
  {% do return(adapter.dispatch('resolve_incremental_tmp_relation', 'dbt')(tmp_relation)) %}
{% endmacro %}
{% macro snowflake__resolve_incremental_tmp_relation(tmp_relation) %}{% do return(tmp_relation) %}{% endmacro %}

{% macro snowflake__rabbet_stage_batch(relation, select, strategy, is_read_once) %}
  {% set kind = dbt_snowflake_get_tmp_relation_type(strategy, config.get('unique_key'), 'sql') %}
  {% set is_view = kind == 'view' and (is_read_once or not rabbet_is_built_in(strategy)) %}
  {% set staged = resolve_incremental_tmp_relation(make_temp_relation(relation).incorporate(type='view' if is_view else 'table')) %}
  {% if kind == 'transient' %}{% do adapter.drop_after_node(staged) %}{% endif %}
  {% set creation = snowflake__create_view_as_with_temp_flag(staged, select, true) if is_view
                    else snowflake__create_table_transient_sql(staged, select) if kind == 'transient'
                    else get_create_table_as_sql(true, staged, select) %}
  {% do adapter.stage(creation, staged, relation) %}
  {% do return(staged) %}
{% endmacro %}

{% macro snowflake__create_table_temporary_sql(relation, compiled_code) %}
  {% do return(snowflake_staging_sql('temporary table', relation, compiled_code)) %}
{% endmacro %}

{% macro snowflake__create_table_transient_sql(relation, compiled_code) %}
  {% do return(snowflake_staging_sql('transient table', relation, compiled_code)) %}
{% endmacro %}

{% macro snowflake__create_view_as_with_temp_flag(relation, sql, is_temporary=false) %}
  {% do return(snowflake_staging_sql('temporary view', relation, sql) if is_temporary else snowflake_view_sql(relation, sql)) %}
{% endmacro %}

{% macro snowflake_staging_sql(kind, relation, select) -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(select) %}{% endif -%}
{{ rabbet_sql_header() }}
create or replace {{ kind }} {{ relation }} as (
{{ select }}
);
{%- endmacro %}

{# Snowflake has this count without a warehouse. #}
{% macro snowflake__rabbet_has_staged_rows(staged) %}
  {% do return(run_query('select count(*) from ' ~ staged)[0][0] > 0) %}
{% endmacro %}

{% macro snowflake__rabbet_fail_if(condition) -%}
  to_boolean(iff({{ condition }}, 'rabbet' || '_guard', 'true'))
{%- endmacro %}
