{# Creating, renaming and dropping relations. A database is a schema here, and each of these statements commits. #}

{% macro mysql__generate_database_name(custom_database_name=none, node=none) %}
  {% if custom_database_name and custom_database_name != target.schema %}
    {% do exceptions.warn('`database: %s` has no effect on %s: set `schema`' % (custom_database_name, target.type)) %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}

{% macro mysql__information_schema_name(database) %}information_schema{% endmacro %}

{% macro mysql__drop_schema(relation) %}
  {% call statement('drop_schema') %}drop schema if exists {{ rabbet_schema_name(relation) }}{% endcall %}
{% endmacro %}

{# A temporary table keeps its schema, since the session may have no default one. #}
{% macro mysql__make_temp_relation(base_relation, suffix) %}
  {% set unique = dbt.default__make_temp_relation(base_relation, suffix) %}
  {% do return(unique.incorporate(path=dict(schema=base_relation.schema))) %}
{% endmacro %}

{# No semicolon ends these: two in a row are an error. #}
{% macro mysql__create_table_as(temporary, relation, sql) -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
  {% set is_declared = rabbet_has_contract() and not temporary -%}
  {% set grows = execute and not temporary and config.get('materialized') in ['incremental', 'snapshot'] -%}
  {% set columns = get_table_columns_and_constraints() if is_declared else mysql_nullable_columns(relation, sql) if grows -%}
{{ rabbet_sql_header() }}
create {{ 'temporary ' if temporary }}table {{ relation }} {{ columns or '' }}
  {%- if is_declared %};
insert into {{ relation }} ({{ adapter.dispatch('get_column_names', 'dbt')() }})
{{ get_select_subquery(sql) }}
  {%- else %} as
{{ sql }}
  {%- endif %}
{% endmacro %}

{# A table takes `not null` and defaults from its query's columns, and later batches need not fit those. #}
{% macro mysql_nullable_columns(relation, sql) -%}
  {% if config.get('sql_header') %}{% do adapter.run_sql_header(config.get('sql_header')) %}{% endif -%}
(
  {%- for column in mysql_describe(relation, 'as select * from (\n%s\n) as model_rows limit 0' % sql) %}
  {{ adapter.quote(column.name) }} {{ column.type }}{{ ' collate ' ~ column.collation if column.collation }} null
    {{- ',' if not loop.last }}
  {%- endfor %}
)
{%- endmacro %}

{# The columns that a table with this definition would have. #}
{% macro mysql_describe(relation, definition) %}
  {% set shape = relation.incorporate(path=dict(identifier='rabbet_shape')) %}
  {# MySQL gives a subquery's date that cannot be null the default of zero, and would then refuse that. #}
  {% set statements %}
drop temporary table if exists {{ shape }};
set @rabbet_mode = @@sql_mode, sql_mode = replace(replace(@@sql_mode, 'NO_ZERO_DATE', ''), 'TRADITIONAL', '');
create temporary table {{ shape }} {{ definition }};
set sql_mode = @rabbet_mode;
show full columns from {{ shape }}
  {% endset %}
  {% set rows = run_query(statements) %}
  {% do adapter.reset_after_node() %}
  {% set columns = [] %}
  {% for row in rows %}{% do columns.append(dict(name=row[0], type=mysql_text(row[1]), collation=row[2])) %}{% endfor %}
  {% do return(columns) %}
{% endmacro %}

{# MySQL gives some of its catalog's texts as bytes. #}
{% macro mysql_text(cell) %}{% do return(cell if cell is string else cell.decode()) %}{% endmacro %}

{# `cast` lacks most types, so a contract's are read from a table. #}
{% macro mysql__get_empty_schema_sql(columns) -%}
  {% do dbt.default__get_empty_schema_sql(columns) -%}
  {% set definitions = [] -%}
  {% for column in columns.values() -%}
    {% set type = api.Column.translate_type(column.data_type) -%}
    {% do definitions.append(rabbet_declared_name(column) ~ ' ' ~ type) -%}
  {% endfor -%}
  {% do mysql_describe(this, '(%s)' % definitions | join(', ')) -%}
select * from {{ this.incorporate(path=dict(identifier='rabbet_shape')) }}
{%- endmacro %}

{% macro mysql__create_view_as(relation, sql) %}{{ mysql_create_view('create', relation, sql) }}{% endmacro %}

{% macro mysql__get_replace_view_sql(relation, sql) %}{{ mysql_create_view('create or replace', relation, sql) }}{% endmacro %}

{% macro mysql_create_view(verb, relation, sql) -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
{{ rabbet_sql_header() }}
{{ verb }} view {{ relation }} as
{{ sql }}
{% endmacro %}

{# One statement renames both, so a reader always finds one of them. Views and grants follow the name. #}
{% macro mysql__rabbet_put_in_place(fresh, relation) %}
  {% set existing = load_cached_relation(relation) %}
  {% set backup = make_backup_relation(relation, existing.type) if existing else none %}
  {% call statement('rename_relation') -%}
    rename table {{ '%s to %s, ' % (existing, backup) if existing }}{{ fresh }} to {{ relation }}
  {%- endcall %}
  {% if existing %}{% do adapter.cache_renamed(existing, backup) %}{% endif %}
  {% do adapter.cache_renamed(fresh, relation) %}
  {% do return(backup) %}
{% endmacro %}

{% macro mysql__rename_relation(from_relation, to_relation) -%}
  {% call statement('rename_relation') %}rename table {{ from_relation }} to {{ to_relation }}{% endcall %}
{%- endmacro %}

{% macro mysql__get_rename_table_sql(relation, new_name) -%}
  rename table {{ relation }} to {{ rabbet_schema_name(relation) }}.{{ new_name }}
{%- endmacro %}

{% macro mysql__get_rename_view_sql(relation, new_name) %}{{ mysql__get_rename_table_sql(relation, new_name) }}{% endmacro %}

{# `truncate` would commit, so a load that then failed would leave the table empty. #}
{% macro mysql__truncate_relation(relation) -%}
  {% call statement('truncate_relation') %}delete from {{ relation }}{% endcall %}
{%- endmacro %}

{% macro mysql__get_create_index_sql(relation, index_dict) -%}
  {% set index = adapter.parse_index(index_dict) -%}
  create {{ 'unique ' if index.unique }}index {{ adapter.quote(index.render(relation)) }}
  {{- ' using ' ~ index.type if index.type }} on {{ relation }} ({{ index.columns | join(', ') }})
{%- endmacro %}

{% macro mysql__get_drop_index_sql(relation, index_name) -%}
  drop index {{ adapter.quote(index_name) }} on {{ relation }}
{%- endmacro %}
