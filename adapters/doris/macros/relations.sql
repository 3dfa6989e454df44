{# Databases, views, and changes to relations. A view cannot be renamed. #}

{% macro doris__generate_database_name(custom_database_name=none, node=none) %}
  {% set name = target.database if custom_database_name is none else custom_database_name %}
  {% do return(none if name == target.schema else name) %}
{% endmacro %}

{% macro doris__create_schema(relation) %}
  {% call statement('create_schema') %}create database if not exists {{ relation.without_identifier() }}{% endcall %}
{% endmacro %}

{% macro doris__drop_schema(relation) %}
  {% call statement('drop_schema') %}drop database if exists {{ relation.without_identifier() }}{% endcall %}
{% endmacro %}

{# Only `mv_infos` tells a materialized view from a table, and it takes one database, which must exist. #}
{% macro doris__list_relations_without_caching(schema_relation) %}
  {% set catalog, schema = schema_relation.database, rabbet_literal(schema_relation.schema) %}
  {% set listing %}
select {{ rabbet_literal(catalog) if catalog else 'cast(null as char)' }}, t.table_name, t.table_schema,
  case when t.table_type = 'VIEW' then 'view'
    {%- if not catalog or catalog | lower == 'internal' %}
    when t.table_name in (select Name from mv_infos('database' = {{ schema }})) then 'materialized_view'
    {%- endif %} else 'table' end as kind
from {{ adapter.quote(catalog.strip('`')) ~ '.' if catalog }}information_schema.tables as t where t.table_schema = {{ schema }}
  {% endset %}
  {% do return(run_query(listing)) %}
{% endmacro %}

{% macro catalog_source(catalog, database, table) %}{{ [adapter.quote(catalog), adapter.quote(database), adapter.quote(table)] | join('.') }}{% endmacro %}

{% macro doris__create_view_as(relation, sql) -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
{{ rabbet_sql_header() }}
create or replace view {{ relation }}{{ doris_described_columns(sql) }}
  {{- ' comment ' ~ rabbet_literal(model.description) if model.description and config.persist_relation_docs() }}
as {{ sql }}
{% endmacro %}

{# A view takes its comments only when it is made. #}
{% macro doris_described_columns(sql) %}
  {% set columns = [] %}
  {% for name in (get_columns_in_query(sql) if model.columns and config.persist_column_docs() else []) %}
    {% set described = [] %}
    {% for column in model.columns.values() if column.name | lower == name | lower %}{% do described.append(column.description) %}{% endfor %}
    {% do columns.append(adapter.quote(name) ~ (' comment ' ~ rabbet_literal(described[0]) if described else '')) %}
  {% endfor %}
  {% do return(' (%s)' % columns | join(', ') if columns else '') %}
{% endmacro %}

{% macro doris__get_replace_view_sql(relation, sql) %}{{ doris__create_view_as(relation, sql) }}{% endmacro %}

{# A table goes only once the view that follows it is known to compile. #}
{% macro doris__rabbet_rebuild(relation, select) %}
  {% set existing = load_cached_relation(relation) %}
  {% if relation.is_view and existing and not existing.is_view %}
    {% do adapter.drop_relation(rabbet_build_aside(relation, select)) %}
    {% do adapter.drop_relation(existing) %}
  {% endif %}
  {% do return(rabbet_rebuild_or_replace_view(relation, select)) %}
{% endmacro %}

{% macro doris__rabbet_put_in_place(fresh, relation) %}
  {% set existing = load_cached_relation(relation) %}
  {% if existing and existing.type == fresh.type %}
    {% do run_query(doris_replace_sql(relation, fresh)) %}
    {% do adapter.cache_dropped(fresh) %}
  {% else %}
    {% do drop_relation_if_exists(existing) %}
    {% do adapter.rename_relation(fresh, relation) %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}

{% macro doris_replace_sql(table, fresh) -%}
  alter {{ doris_kind(fresh) }} {{ table }} replace with {{ doris_kind(fresh) }} {{ adapter.quote(fresh.identifier) }} properties ('swap' = 'false')
{%- endmacro %}

{% macro doris_kind(relation) %}{{ (relation.type or 'table') | replace('_', ' ') }}{% endmacro %}

{% macro doris__get_drop_sql(relation) %}drop {{ doris_kind(relation) }} if exists {{ relation }}{% endmacro %}

{% macro doris__rename_relation(from_relation, to_relation) -%}
  {% call statement('rename_relation') %}{{ get_rename_sql(from_relation, adapter.quote(to_relation.identifier)) }}{% endcall %}
{%- endmacro %}

{% macro doris__get_rename_sql(relation, new_name) -%}
  {% if relation.is_view %}{% do rabbet_unsupported('renaming a view') %}{% endif -%}
  alter {{ doris_kind(relation) }} {{ relation }} rename {{ new_name }}
{%- endmacro %}

{% macro doris__alter_relation_comment(relation, relation_comment) -%}
  {% if not relation.is_view %}alter table {{ relation }} modify comment {{ rabbet_literal(relation_comment) }}{% endif %}
{%- endmacro %}

{% macro doris__alter_column_comment(relation, column_dict) -%}
  {% for name, description in rabbet_column_descriptions(relation, column_dict).items() if not relation.is_view -%}
    alter table {{ relation }} modify column {{ adapter.quote(name) }} comment {{ rabbet_literal(description) }};
  {%- endfor %}
{%- endmacro %}

{% macro doris__alter_relation_add_remove_columns(relation, add_columns=none, remove_columns=none) -%}
  {% set changes = [] -%}
  {% for column in add_columns or [] %}{% do changes.append('add column %s %s' % (column.quoted, column.data_type)) %}{% endfor -%}
  {% for column in remove_columns or [] %}{% do changes.append('drop column ' ~ column.quoted) %}{% endfor -%}
  {% if changes %}{% do doris_change_schema(relation, changes | join(', ')) %}{% endif %}
{%- endmacro %}

{% macro doris__alter_column_type(relation, column_name, new_column_type) -%}
  {% set is_key = column_name in adapter.get_indexes(relation) | map(attribute='columns') | sum(start=[]) -%}
  {% do doris_change_schema(relation, 'modify column %s %s%s' % (adapter.quote(column_name), new_column_type, ' key' if is_key else '')) %}
{%- endmacro %}

{# A cast that fails gives null. The values decide, since a column that spreads the rows cannot be altered. #}
{% macro doris__rabbet_cast_changes(column, type, may_overflow) %}
  {% if '<' in type ~ column.data_type %}
    {% do return('not (cast(cast(cast({0} as {1}) as {2}) as string) <=> cast({0} as string))'.format(column.quoted, type, column.data_type)) %}
  {% elif not rabbet_is_quantity(column) %}
    {% do return(dbt.default__rabbet_cast_changes(column, type, may_overflow)) %}
  {% endif %}
  {% do return('not (cast(cast({0} as {1}) as {2}) <=> {0})'.format(column.quoted, type, column.data_type)) %}
{% endmacro %}

{# A change of columns may go on as a job after its statement returns. This waits for that, for up to a day. #}
{% macro doris_change_schema(relation, change) %}
  {% if not execute %}{% do return(none) %}{% endif %}
  {% set latest_job = 'show alter table column from %s where TableName = %s order by CreateTime desc limit 1'
                      % (adapter.quote(relation.schema), rabbet_literal(relation.identifier)) %}
  {% set earlier = run_query(latest_job).rows | map(attribute='JobId') | list %}
  {% do run_query('alter table %s %s' % (relation, change)) %}
  {% for _ in range(24 * 60 * 60) %}
    {% set job = run_query(latest_job).rows | rejectattr('JobId', 'in', earlier) | list %}
    {% if not job or job[0]['State'] == 'FINISHED' %}{% do return(none) %}{% endif %}
    {% if job[0]['State'] == 'CANCELLED' %}
      {% do exceptions.raise_database_error('Doris gave up changing the columns of %s: %s' % (relation, job[0]['Msg'])) %}
    {% endif %}
    {% do run_query('select sleep(1)') %}
  {% endfor %}
  {% do exceptions.raise_database_error('Doris is still changing the columns of %s; run again when it has finished' % relation) %}
{% endmacro %}
