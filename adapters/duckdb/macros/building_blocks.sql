{# Parts of dbt-duckdb's materializations. rabbet's do without them, but a project's copy of one still calls them. #}

{% macro existing_constraint_types(relation) %}
  {% do return(adapter.existing_key_constraint_types(relation) if relation and relation.is_table else []) %}
{% endmacro %}

{% macro has_foreign_key_constraints(relation=none) %}
  {% do return('foreign_key' in enforced_constraint_types() + existing_constraint_types(relation)) %}
{% endmacro %}

{% macro may_be_foreign_key_target(relation=none) %}
  {% set types = enforced_constraint_types() + existing_constraint_types(relation) %}
  {% do return(types | select('in', ['primary_key', 'unique']) | list != []) %}
{% endmacro %}

{# Each table keeps its name and its rows, so none is left to restore. #}
{% macro drop_foreign_key_dependents(relation) %}{% do duckdb_release_foreign_keys(relation) %}{% do return([]) %}{% endmacro %}

{% macro restore_foreign_key_dependents(dropped) %}
  {% for table in dropped | reverse %}{% do adapter.rename_relation(table.backup, table.relation) %}{% endfor %}
{% endmacro %}

{% macro drop_relation_for_rebuild(relation) %}
  {% do adapter.ensure_transaction() %}
  {% set dropped = drop_foreign_key_dependents(relation) if relation.is_table else [] %}
  {% do adapter.drop_relation(relation) %}
  {% do return(dropped) %}
{% endmacro %}

{% macro duckdb__dispatch_temporary_relation(target_relation, batch_id='') %}
  {% do return(dict(relation=make_temp_relation(target_relation), temporary=true)) %}
{% endmacro %}

{% macro duckdb__alter_table_set_partitioned_by(relation, partitioned_by) -%}
  alter table {{ relation }} set partitioned by ({{ partitioned_by }});
{%- endmacro %}

{% macro duckdb__alter_table_set_sorted_by(relation, sorted_by) -%}
  alter table {{ relation }} set sorted by ({{ sorted_by }});
{%- endmacro %}

{% macro normalize_string_or_list(raw, field_name) %}
  {% if raw is mapping or raw is number or rabbet_as_list(raw) | reject('string') | list %}
    {% do exceptions.raise_compiler_error('`%s` takes a string or a list of strings, not %s' % (field_name, raw)) %}
  {% endif %}
  {% do return(rabbet_as_list(raw)) %}
{% endmacro %}

{% macro normalize_incremental_predicates(incremental_predicates) %}
  {% do return(normalize_string_or_list(incremental_predicates, 'incremental_predicates')) %}
{% endmacro %}

{% macro external_read_format(config, rendered_options) %}
  {% do return(duckdb_file_at('', rendered_options).format) %}
{% endmacro %}

{% macro external_read_function(read_location, format, config, rendered_options, column_names=none) %}
  {% set options = dict(rendered_options, format=format) %}
  {% do return(duckdb_file_at(read_location, options, config, column_names or [], files=read_location).reader) %}
{% endmacro %}

{# Leaves out the row of nulls with which an empty file was padded. #}
{% macro external_sentinel_filter(column_names) -%}
  where not (true{% for name in column_names %} and {{ adapter.quote(name) }} is null{% endfor %})
{%- endmacro %}

{% macro store_relation() %}{% do rabbet_unsupported('a Python plugin') if varargs or kwargs %}{% endmacro %}
