{# Creating and replacing relations. #}

{% macro duckdb__create_table_as(temporary, relation, compiled_code, language='sql') -%}
  {% if language == 'python' %}{% do return(py_write_table(temporary, relation, compiled_code)) %}{% endif -%}
  {% do duckdb_no_layout('partitioned_by', kwargs.get('partitioned_by') or duckdb__get_partitioned_by(relation, temporary)) -%}
  {% do duckdb_no_layout('sorted_by', kwargs.get('sorted_by') or duckdb__get_sorted_by(relation, temporary)) -%}
  {{ rabbet_create_table(temporary, relation, compiled_code, options=duckdb__get_create_table_options(relation, temporary)) }}
{%- endmacro %}

{% macro duckdb__get_create_table_options(relation, temporary, partitioned_by=none) %}
  {% do return('' if temporary else create_table_options(relation, temporary) | trim) %}
{% endmacro %}

{% macro create_table_options(relation, temporary) %}
  {% do return(adapter.dispatch('create_table_options', 'dbt')(relation, temporary)) %}
{% endmacro %}
{% macro duckdb__create_table_options(relation, temporary) %}{% do return(config.get('table_properties') or '') %}{% endmacro %}

{% macro get_column_names() %}({{ dbt.default__get_column_names() }}){% endmacro %}
{% macro duckdb__get_column_names() %}{{ (get_column_names() | trim)[1:-1] }}{% endmacro %}

{# Only DuckLake has such layouts. #}
{% macro duckdb__get_partitioned_by(relation, temporary) %}{% do return(duckdb_no_layout('partitioned_by')) %}{% endmacro %}
{% macro duckdb__get_sorted_by(relation, temporary) %}{% do return(duckdb_no_layout('sorted_by')) %}{% endmacro %}

{% macro duckdb_no_layout(name, given=none) %}
  {% if given or config.get(name) %}
    {% do adapter.warn_once('`' ~ name ~ '` is not supported on DuckDB, and has no effect.') %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}

{% macro duckdb__create_view_as(relation, sql) %}{% do return(dbt.default__create_view_as(relation, sql)) %}{% endmacro %}

{#
  DuckDB's views follow a name, and its indexes block a rename. So the old relation is dropped, inside the transaction.
  A table with a foreign key cannot be renamed at all, and is built under its own name.
#}
{% macro duckdb__rabbet_rebuild(relation, select) %}
  {% set existing = load_cached_relation(relation) %}
  {% set is_in_place = (existing is none and not relation.is_view) or 'foreign_key' in enforced_constraint_types() %}
  {% set fresh = relation if is_in_place else make_intermediate_relation(relation) %}
  {% do adapter.begin() %}
  {% if existing and is_in_place %}{% do duckdb_drop_replaced(existing) %}{% endif %}
  {% call statement('main') %}{{ get_create_sql(fresh, select) }}{% endcall %}
  {% if not is_in_place %}
    {% if existing %}{% do duckdb_drop_replaced(existing) %}{% endif %}
    {% do adapter.rename_relation(fresh, relation) %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}

{% macro duckdb__get_create_index_sql(relation, index_dict) -%}
  {% set index = adapter.parse_index(index_dict) -%}
  create {{ 'unique ' if index.unique }}index {{ adapter.quote(index.render(relation)) }}
  on {{ relation }} ({{ index.columns | join(', ') }})
{%- endmacro %}

{% macro duckdb_indexes_on(relation) %}
  {% do return(run_query('select index_name, sql from duckdb_indexes() where ' ~ duckdb_is_table(relation))) %}
{% endmacro %}

{% macro drop_indexes_on_relation(relation) -%}
  {% for name, _ in duckdb_indexes_on(relation) %}{% do run_query(get_drop_index_sql(relation, name)) %}{% endfor %}
{%- endmacro %}

{% macro duckdb_is_table(relation, name_column='table_name') -%}
  lower(database_name) = lower({{ rabbet_literal(relation.database) }})
  and lower(schema_name) = lower({{ rabbet_literal(relation.schema) }})
  and lower({{ name_column }}) = lower({{ rabbet_literal(relation.identifier) }})
{%- endmacro %}

{% macro duckdb__apply_grants(relation, grant_config, should_revoke=true) -%}
  {% if grant_config %}{% do adapter.warn_once('DuckDB has no grants, so `grants` has no effect.') %}{% endif %}
{%- endmacro %}

{# As for a model, the old table is dropped, since its indexes would block a rename. #}
{% macro duckdb__rabbet_rebuild_seed(relation, rows) %}
  {% if rabbet_project_loads_seeds() %}{% do return(rabbet_rebuild_seed_in_place(relation, rows)) %}{% endif %}
  {% set fresh, creation, loading = rabbet_load_seed_aside(relation, rows) %}
  {% do adapter.drop_relation(relation) %}
  {% do adapter.rename_relation(fresh, relation) %}
  {% do return((creation, loading)) %}
{% endmacro %}

{% macro duckdb__rabbet_seed_type(declared) %}{{ type_float() if declared | trim | lower == 'float' else declared }}{% endmacro %}

{# dbt's own adapter has the rest, so a project or a package may call or override them by name. #}
{% macro duckdb__make_temp_relation(base_relation, suffix) %}
  {% do return(dbt.default__make_temp_relation(base_relation, suffix)) %}
{% endmacro %}

{% macro duckdb__get_columns_in_relation(relation) %}
  {% do return(dbt.default__get_columns_in_relation(relation)) %}
{% endmacro %}

{% macro duckdb__rabbet_comment_text(description) %}{{ duckdb_escape_comment(description) }}{% endmacro %}
{% macro duckdb_escape_comment(comment) %}{{ rabbet_literal(comment) }}{% endmacro %}
