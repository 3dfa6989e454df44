{# `on_schema_change`. Columns match by name, and carry their whole types, so that arrays and enums can be added. #}

{% macro incremental_validate_on_schema_change(on_schema_change, default='ignore') %}
  {% if on_schema_change in ['ignore', 'fail', 'append_new_columns', 'sync_all_columns'] %}
    {% do return(on_schema_change) %}
  {% elif on_schema_change is not none %}
    {% do log('`on_schema_change` cannot be `%s`, so it is taken as `%s`.' % (on_schema_change, default), info=true) %}
  {% endif %}
  {% do return(default) %}
{% endmacro %}

{# Gives the columns to write, or nothing if they are the table's own. #}
{% macro process_schema_changes(on_schema_change, source_relation, target_relation) %}
  {% do return(adapter.dispatch('process_schema_changes', 'dbt')(on_schema_change, source_relation, target_relation)) %}
{% endmacro %}
{% macro default__process_schema_changes(on_schema_change, source_relation, target_relation) %}
  {% if on_schema_change == 'ignore' %}{% do return({}) %}{% endif %}
  {% set changes = check_for_schema_changes(source_relation, target_relation) %}
  {% if not changes.source_columns %}
    {% do exceptions.raise_compiler_error('the warehouse lists no columns for ' ~ source_relation) %}
  {% elif changes.schema_changed and on_schema_change == 'fail' %}
    {% do exceptions.raise_compiler_error(rabbet_describe_changes(target_relation, changes)) %}
  {% elif changes.schema_changed %}
    {% if on_schema_change == 'sync_all_columns' and changes.new_target_types %}
      {% do changes.update(new_target_types=rabbet_safe_retypes(source_relation, target_relation, changes.new_target_types)) %}
    {% endif %}
    {% do sync_column_schemas(on_schema_change, target_relation, changes) %}
  {% endif %}
  {% do return(changes.source_columns) %}
{% endmacro %}

{% macro rabbet_describe_changes(relation, changes) -%}
The model's columns are out of sync with those of {{ relation }}, and `on_schema_change` is `fail`.
  {%- for label, names in [
    ('New', changes.source_not_in_target | map(attribute='name') | list),
    ('Missing', changes.target_not_in_source | map(attribute='name') | list),
    ('Retyped', changes.new_target_types | map(attribute='column_name') | list),
  ] if names %}
{{ label }}: {{ names | join(', ') }}
  {%- endfor %}
Run it with --full-refresh, alter the table yourself, or choose `append_new_columns` or `sync_all_columns`.
{%- endmacro %}

{% macro check_for_schema_changes(source_relation, target_relation) %}
  {% do return(adapter.dispatch('check_for_schema_changes', 'dbt')(source_relation, target_relation)) %}
{% endmacro %}
{% macro default__check_for_schema_changes(source_relation, target_relation) %}
  {% set new, old = adapter.get_exact_columns(source_relation), adapter.get_exact_columns(target_relation) %}
  {% set added, missing, retyped = diff_columns(new, old), diff_columns(old, new), diff_column_data_types(new, old) %}
  {% do return({
    'schema_changed': (added + missing + retyped) | length > 0,
    'source_columns': new,
    'target_columns': old,
    'source_not_in_target': added,
    'target_not_in_source': missing,
    'new_target_types': retyped,
  }) %}
{% endmacro %}

{% macro diff_columns(source_columns, target_columns) %}
  {% do return(source_columns | rejectattr('name', 'in', get_list_of_column_names(target_columns)) | list) %}
{% endmacro %}

{# A string that fits the table's column is no change: a column is never narrowed. #}
{% macro diff_column_data_types(source_columns, target_columns) %}
  {% do return(adapter.dispatch('diff_column_data_types', 'dbt')(source_columns, target_columns)) %}
{% endmacro %}
{% macro default__diff_column_data_types(source_columns, target_columns) %}
  {% set retyped = [] %}
  {% for new in source_columns %}
    {% for old in target_columns if old.name == new.name and old.data_type != new.data_type %}
      {% if not adapter.string_fits(new, old) %}
        {% do retyped.append(dict(column_name=new.name, new_type=new.data_type)) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% do return(retyped) %}
{% endmacro %}

{% macro sync_column_schemas(on_schema_change, target_relation, schema_changes_dict) %}
  {% do return(adapter.dispatch('sync_column_schemas', 'dbt')(on_schema_change, target_relation, schema_changes_dict)) %}
{% endmacro %}
{% macro default__sync_column_schemas(on_schema_change, target_relation, schema_changes_dict) %}
  {% set is_total = on_schema_change == 'sync_all_columns' %}
  {% set added = schema_changes_dict.source_not_in_target %}
  {% set dropped = schema_changes_dict.target_not_in_source if is_total else [] %}
  {% if added or dropped %}{% do alter_relation_add_remove_columns(target_relation, added, dropped) %}{% endif %}
  {% for change in schema_changes_dict.new_target_types if is_total %}
    {% do alter_column_type(target_relation, change.column_name, change.new_type) %}
  {% endfor %}
{% endmacro %}
