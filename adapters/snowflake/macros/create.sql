{# Creating tables and views. `create or replace` is atomic, so a relation is built under its own name. #}

{% macro snowflake__rabbet_rebuild(relation, select) %}
  {% set existing = load_cached_relation(relation) %}
  {% if existing and existing.type != relation.type %}
    {% do return(rabbet_put_in_place(rabbet_build_aside(relation, select), relation)) %}
  {% endif %}
  {% call statement('main') %}{{ get_create_sql(relation, select) }}{% endcall %}
  {% do return(none) %}
{% endmacro %}

{# The key is checked in a temporary table. One with the model's policies might not show all its rows. #}
{% macro snowflake__rabbet_first_build(relation, select, strategy) %}
  {% if strategy == 'auto' and config.get('unique_key') %}
    {% do return(rabbet_rebuild(relation, 'select * from ' ~ rabbet_stage_with_one_row_a_key(relation, select))) %}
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

{% macro snowflake__create_table_as(temporary, relation, compiled_code, language='sql') -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(compiled_code) %}{% endif -%}
{{ rabbet_sql_header() }}
  {% if temporary -%}
create or replace {{ snowflake_staging_kind(relation) }} table {{ relation }} as (
{{ compiled_code }}
);
  {%- else -%}
{{ snowflake_table_sql(relation, compiled_code) }}
  {%- endif %}
{%- endmacro %}

{# A view would run the model again for each check, so `view` gets a table too. #}
{% macro snowflake_staging_kind(relation) %}
  {% set kind = config.get('tmp_relation_type') or 'table' %}
  {% if kind not in ['table', 'transient', 'view'] %}
    {% do exceptions.raise_compiler_error('`tmp_relation_type` must be `table`, `transient` or `view`, not ' ~ kind) %}
  {% elif kind == 'view' %}
    {% do adapter.warn_once('`tmp_relation_type: view` has no effect: each batch is staged in a temporary table.') %}
  {% elif kind == 'transient' %}
    {% do adapter.drop_after_node(relation) %}
  {% endif %}
  {% do return('transient' if kind == 'transient' else 'temporary') %}
{% endmacro %}

{% macro snowflake_table_sql(relation, select) -%}
  {% set keys = rabbet_as_list(config.get('cluster_by')) | join(', ') -%}
  {% set select = get_select_subquery(select) if rabbet_has_contract() else select -%}
create or replace {{ snowflake_table_kind() }} {{ relation }}
  {{- ' ' ~ get_table_columns_and_constraints() if rabbet_has_contract() }}
  {{- ' copy grants' if config.get('copy_grants') }}
  {{- ' copy tags' if config.get('copy_tags') }}
  {{- snowflake_governance() }}
  {{- ' change_tracking = ' ~ config.get('change_tracking') if config.get('change_tracking') is not none }} as (
{{ 'select * from (\n%s\n) order by %s' % (select, keys) if keys else select }}
);
  {%- if keys %}
alter table {{ relation }} cluster by ({{ keys }});
    {%- if config.get('automatic_clustering') %}
alter table {{ relation }} resume recluster;
    {%- endif %}
  {%- endif %}
{%- endmacro %}

{% macro snowflake_table_kind() %}
  {% if config.get('catalog_name') or (config.get('table_format') or 'default') | lower != 'default' %}
    {% do rabbet_unsupported('an Iceberg table (`table_format`, `catalog_name`)') %}
  {% endif %}
  {% do return('transient table' if config.get('transient', true) else 'table') %}
{% endmacro %}

{% macro snowflake_governance() -%}
  {{ ' with row access policy ' ~ config.get('row_access_policy') if config.get('row_access_policy') }}
  {{- ' with tag (%s)' % config.get('table_tag') if config.get('table_tag') }}
{%- endmacro %}

{% macro snowflake__create_view_as(relation, sql) -%}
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
create or replace {{ snowflake_table_kind() }} {{ this_relation }} clone {{ defer_relation }}
  {{- ' copy grants' if config.get('copy_grants') }}{{ ' copy tags' if config.get('copy_tags') }}
{%- endmacro %}

{% macro snowflake__scalar_function_body_sql() %}{{ rabbet_literal(model.compiled_code) }}{% endmacro %}

{% macro snowflake__scalar_function_volatility_sql() -%}
  {% if config.get('volatility') == 'stable' %}{% do exceptions.warn('Snowflake has no `stable` functions, so this one is volatile.') %}{% endif -%}
  {{ {'deterministic': 'immutable', 'non-deterministic': 'volatile'}.get(config.get('volatility'), '') }}
{%- endmacro %}
