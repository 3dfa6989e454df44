{# Databases, views, and changes to relations. A view reads whatever has a name, so none is dropped with a table. #}

{% macro on_cluster_clause(relation=none, force_sync=false) -%}
  {% set is_off = target.database_engine and 'replicated' in target.database_engine | lower
                  or (config is defined and config.get('disable_on_cluster')) -%}
  {{ ' on cluster ' ~ adapter.quote(target.cluster) ~ (' sync' if force_sync else '') if target.cluster and not is_off }}
{%- endmacro %}

{% macro clickhouse__generate_database_name(custom_database_name=none, node=none) %}{% do return(target.database) %}{% endmacro %}

{% macro clickhouse__information_schema_name(database) %}information_schema{% endmacro %}

{% macro clickhouse__create_schema(relation) %}
  {% call statement('create_schema') -%}
    create database if not exists {{ relation.without_identifier() }}
    {{- ' on cluster ' ~ adapter.quote(target.cluster) if target.cluster }}{{ ' engine ' ~ target.database_engine if target.database_engine }}
  {%- endcall %}
{% endmacro %}

{% macro clickhouse__drop_schema(relation) %}
  {% call statement('drop_schema') -%}
    drop database if exists {{ relation.without_identifier() }}{{ ' on cluster ' ~ adapter.quote(target.cluster) if target.cluster }}
  {%- endcall %}
{% endmacro %}

{% macro clickhouse__create_view_as(relation, sql) -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
  {% set security = config.get('sql_security') -%}
  {% if security and security not in ['definer', 'invoker'] -%}
    {% do exceptions.raise_compiler_error('`sql_security` must be `definer` or `invoker`, not `%s`' % security) -%}
  {% endif -%}
{{ rabbet_sql_header() }}
create or replace view {{ relation }}{{ on_cluster_clause(relation) }}
  {{- ' definer = ' ~ config.require('definer') if security == 'definer' }}{{ ' sql security ' ~ security if security }} as
{{ 'select * from ' if config.get('query_settings') }}{{ clickhouse_query(sql) }}
{%- endmacro %}

{% macro clickhouse__get_replace_view_sql(relation, sql) %}{{ clickhouse__create_view_as(relation, sql) }}{% endmacro %}

{% macro clickhouse__rabbet_rebuild(relation, select) %}
  {% if clickhouse_is_distributed(relation) %}{% do return(clickhouse_rebuild_distributed(relation, select)) %}{% endif %}
  {% set existing = load_cached_relation(relation) %}
  {% set writers = clickhouse_views_writing_to(existing) if existing and existing.is_table %}
  {% if writers %}{% do return(clickhouse_rebuild_view_target(relation, select, writers)) %}{% endif %}
  {% do return(rabbet_rebuild_or_replace_view(relation, select)) %}
{% endmacro %}

{% macro clickhouse__rabbet_put_in_place(fresh, relation) %}
  {% set existing = load_cached_relation(relation) %}
  {% if existing and existing.type == 'dictionary' %}{% do adapter.drop_relation(existing) %}{% set existing = none %}{% endif %}
  {% if not existing %}{% do return(dbt.default__rabbet_put_in_place(fresh, relation)) %}{% endif %}
  {% do run_query(clickhouse_exchange_sql(fresh, relation)) %}
  {% do adapter.cache_added(relation) %}
  {% do return(fresh.incorporate(type=existing.type)) %}
{% endmacro %}

{% macro clickhouse_exchange_sql(one, other) -%}
  exchange tables {{ clickhouse_local(one) }} and {{ clickhouse_local(other) }}{{ on_cluster_clause(other) }}
{%- endmacro %}

{% macro clickhouse__get_drop_sql(relation) -%}
  drop {{ 'dictionary' if relation.type == 'dictionary' else 'table' }} if exists {{ relation }}{{ on_cluster_clause(relation, true) }}
{%- endmacro %}

{% macro clickhouse__can_clone_table() %}{% do return('MergeTree' in (config.get('engine') or 'MergeTree')) %}{% endmacro %}

{% macro clickhouse__create_or_replace_clone(this_relation, defer_relation) -%}
  create or replace table {{ this_relation }}{{ on_cluster_clause(this_relation) }} clone as {{ defer_relation }}
{%- endmacro %}

{% macro clickhouse__rename_relation(from_relation, to_relation) -%}
  {% call statement('rename_relation') -%}
    rename table {{ from_relation }} to {{ to_relation }}{{ on_cluster_clause(to_relation) }}
  {%- endcall %}
{%- endmacro %}

{% macro clickhouse__get_rename_sql(relation, new_name) -%}
  rename table {{ relation }} to {{ relation.without_identifier() }}.{{ new_name }}{{ on_cluster_clause(relation) }}
{%- endmacro %}

{% macro clickhouse__truncate_relation(relation) -%}
  {% call statement('truncate_relation') %}truncate table {{ relation }}{{ on_cluster_clause(relation) }}{% endcall %}
{%- endmacro %}

{% macro clickhouse_alter_sql(relation, changes) -%}
  {% for table in [clickhouse_local(relation), relation] | map('string') | unique if changes -%}
    {{ ';\n' if not loop.first }}alter table {{ table }}{{ on_cluster_clause(relation) }} {{ changes | join(', ') }}
  {%- endfor %}
{%- endmacro %}

{% macro clickhouse__alter_relation_comment(relation, relation_comment) -%}
  {{ clickhouse_alter_sql(relation, ['modify comment ' ~ rabbet_literal(relation_comment)]) }}
{%- endmacro %}

{% macro clickhouse__alter_column_comment(relation, column_dict) -%}
  {% set changes = [] -%}
  {% for name, description in rabbet_column_descriptions(relation, column_dict).items() -%}
    {% do changes.append('comment column %s %s' % (adapter.quote(name), rabbet_literal(description))) -%}
  {% endfor -%}
  {{ clickhouse_alter_sql(relation, changes) }}
{%- endmacro %}

{# A grant belongs to a name, and outlasts the relation. #}
{% macro clickhouse__apply_grants(relation, grant_config, should_revoke=true) -%}
  {% do dbt.default__apply_grants(relation, grant_config, true) %}
  {% if clickhouse_is_distributed(relation) %}{% do dbt.default__apply_grants(clickhouse_local(relation), grant_config, true) %}{% endif %}
{%- endmacro %}

{% macro clickhouse__get_grant_sql(relation, privilege, grantees) -%}
  grant{{ on_cluster_clause(relation) }} {{ privilege }} on {{ relation }} to {{ grantees | join(', ') }}
{%- endmacro %}

{% macro clickhouse__get_revoke_sql(relation, privilege, grantees) -%}
  revoke{{ on_cluster_clause(relation) }} {{ privilege }} on {{ relation }} from {{ get_quoted_csv(grantees) }}
{%- endmacro %}
