{# The SQL that creates tables, views and functions. #}

{% macro databricks__create_table_as(temporary, relation, sql) -%}
  {% do databricks_prepare_statement() -%}
  {% set select = adapter.clean_sql(sql) -%}
  {% if rabbet_has_contract() and not temporary -%}
    {% do get_assert_columns_equivalent(select) -%}
    {% set select = get_select_subquery(select) -%}
  {% endif -%}
  {% if temporary and not relation.schema -%}
    {{ create_temporary_view(relation, select) }}
  {%- else -%}
    {% if temporary %}{% do adapter.drop_after_node(relation) %}{% endif -%}
    {{ databricks_table_head(relation, is_scratch=temporary) }}
as
{{ select }}
  {%- endif %}
{%- endmacro %}

{% macro create_temporary_view(relation, compiled_code) -%}
create or replace temporary view {{ relation }} as
{{ compiled_code }}
{%- endmacro %}

{% macro databricks_table_head(relation, is_scratch=false, columns='') -%}
create {{ 'or replace ' if is_scratch or databricks_file_format() in ['delta', 'iceberg'] }}table {{ relation }} {{ columns }}
{{ databricks_scratch_clauses() if is_scratch else databricks_table_clauses(relation) }}
{%- endmacro %}

{% macro databricks__create_view_as(relation, sql) -%}
  {% set select = databricks_view_select(sql) -%}
create or replace view {{ relation }}
  {%- if config.persist_column_docs() and model.columns %} (
    {%- for name in get_columns_in_query(select) -%}
      {% set description = databricks_declared_column(name).get('description') -%}
      {{ ', ' if not loop.first }}{{ adapter.quote(name) }}{{ ' comment ' ~ rabbet_literal(description) if description }}
    {%- endfor %})
  {%- endif %}
{{ comment_clause() }} {{ tblproperties_clause() }}
as (
{{ select }}
)
{%- endmacro %}

{% macro databricks__get_replace_view_sql(relation, sql) %}{{ create_view_as(relation, sql) }}{% endmacro %}

{% macro databricks__get_replace_table_sql(relation, sql) %}{{ create_table_as(false, relation, sql) }}{% endmacro %}

{% macro databricks_view_select(sql) %}
  {% if config.get('row_filter') or databricks_declared_masks() %}
    {% do exceptions.raise_compiler_error('a view can have no `column_mask` and no `row_filter`: make it a table') %}
  {% endif %}
  {% do databricks_prepare_statement() %}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(adapter.clean_sql(sql)) %}{% endif %}
  {% do return(adapter.clean_sql(sql)) %}
{% endmacro %}

{# The model's properties for a column, in any letter case. #}
{% macro databricks_declared_column(name) %}
  {% for column in (model.columns or {}).values() if column.name.strip('`') | lower == name | lower %}
    {% do return(column) %}
  {% endfor %}
  {% do return({}) %}
{% endmacro %}

{% macro databricks_prepare_statement() %}
  {% if config.get('catalog_name') %}{% do rabbet_unsupported('`catalog_name` (a catalog integration)') %}{% endif %}
  {% if config.get('sql_header') %}{% do adapter.run_sql_header(config.get('sql_header')) %}{% endif %}
{% endmacro %}

{# dbt-databricks makes the table anew for each load, so a seed can change its columns with no full refresh. #}
{% macro databricks__rabbet_fit_seed(existing, rows) %}{% do return(none) %}{% endmacro %}

{% macro databricks__reset_csv_table(model, full_refresh, old_relation, agate_table) %}
  {% if not databricks_is_replaceable(old_relation, databricks_lookup(old_relation, ['format'])) %}
    {% do adapter.drop_relation(old_relation) %}
  {% endif %}
  {% do return(create_csv_table(model, agate_table)) %}
{% endmacro %}

{# The rows are staged first, so that a load which fails leaves the old ones. #}
{% macro databricks__rabbet_rebuild_seed(relation, rows) %}
  {% set existing = load_cached_relation(relation) %}
  {% if not existing or rabbet_project_loads_seeds() %}{% do return(rabbet_rebuild_seed_in_place(relation, rows)) %}{% endif %}
  {% set staged, _, loading = rabbet_load_seed_aside(relation, rows) %}
  {% if not databricks_is_replaceable(existing, databricks_lookup(existing, ['format'])) %}
    {% do adapter.drop_relation(existing) %}
  {% endif %}
  {% set creation = '%s as select * from %s' % (databricks_table_head(relation), staged) %}
  {% do run_query(creation) %}
  {% do adapter.drop_relation(staged) %}
  {% do return((creation, loading)) %}
{% endmacro %}

{% macro databricks__rabbet_seed_table_sql(relation, rows) -%}
{{ databricks_table_head(relation, is_scratch=true, columns=rabbet_seed_columns(rows)) }}
{%- endmacro %}

{% macro databricks__create_csv_table(model, agate_table) %}
  {% set creation = databricks_table_head(this, columns=rabbet_seed_columns(agate_table)) %}
  {% call statement() %}{{ creation }}{% endcall %}
  {% do return(creation) %}
{% endmacro %}

{# An extract keeps its origin's column names, some of which Delta takes only with column mapping. #}
{% macro databricks__rabbet_create_empty_table(relation, columns) %}
  {% set lines = [] %}
  {% for column in columns %}{% do lines.append(column.quoted ~ ' ' ~ column.dtype) %}{% endfor %}
  {% do run_query('create table %s (%s) using delta%s' % (relation, lines | join(', '), databricks_column_mapping(get_list_of_column_names(columns)))) %}
{% endmacro %}

{% macro databricks_column_mapping(names) -%}
  {{ " tblproperties ('delta.columnMapping.mode' = 'name')" if modules.re.search('[ ,;{}()\n\t=]', names | join) }}
{%- endmacro %}

{% macro databricks__can_clone_table() %}{% do return(true) %}{% endmacro %}

{# Unity Catalog replaces only a shallow clone by a shallow clone. #}
{% macro databricks__create_or_replace_clone(this_relation, defer_relation) -%}
  {% set existing = load_cached_relation(this_relation) -%}
  {% if existing and not databricks_is_hive(existing) and not databricks_is_clone(databricks_lookup(existing, ['format'])) -%}
    {% do adapter.drop_relation(existing) -%}
  {% endif -%}
create or replace table {{ this_relation }} shallow clone {{ defer_relation }} {{ location_clause(this_relation) }}
{%- endmacro %}

{% macro databricks__scalar_function_create_replace_signature_sql(target_relation) -%}
create or replace function {{ target_relation }} ({{ formatted_scalar_function_args_sql() }})
returns {{ model.returns.data_type }} language sql
{%- endmacro %}

{% macro databricks__scalar_function_body_sql() %}return {{ adapter.clean_sql(model.compiled_code) }}
{% endmacro %}
