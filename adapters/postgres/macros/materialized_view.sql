{# Materialized views. Their indexes are all that can change without a rebuild. #}

{% macro postgres__get_create_materialized_view_as_sql(relation, sql) -%}
{{ rabbet_sql_header() }}
create materialized view {{ relation }} as
{{ sql }}
  {%- for index in config.get('indexes') or [] %}
;{{ get_create_index_sql(relation, index) }}
  {%- endfor %}
{%- endmacro %}

{% macro postgres__get_materialized_view_configuration_changes(existing_relation, new_config) %}
  {% set held, wanted = {}, {} %}
  {% for index in adapter.get_indexes(existing_relation) %}
    {% do held.update({postgres_index_identity(index.columns, index.unique, index.method): index.name}) %}
  {% endfor %}
  {% for raw in new_config.get('indexes') or [] %}
    {% set index = adapter.parse_index(raw) %}
    {% do wanted.update({postgres_index_identity(index.columns, index.unique, index.type or 'btree'): raw}) %}
  {% endfor %}
  {% set changes = {'dropped': [], 'created': []} %}
  {% for identity, name in held.items() if identity not in wanted %}{% do changes.dropped.append(name) %}{% endfor %}
  {% for identity, raw in wanted.items() if identity not in held %}{% do changes.created.append(raw) %}{% endfor %}
  {% do return(changes if changes.dropped or changes.created else none) %}
{% endmacro %}

{% macro postgres__describe_materialized_view(relation) %}
  {% do return({'indexes': run_query(get_show_indexes_sql(relation))}) %}
{% endmacro %}

{% macro postgres_index_identity(columns, unique, method) -%}
  {{ columns | map('lower') | map('trim', '" ') | sort }} {{ unique }} {{ method | lower }}
{%- endmacro %}

{# The refresh comes between the drops and the creations: the new rows need only fit the new indexes. #}
{% macro postgres__get_alter_materialized_view_as_sql(relation, changes, sql, existing, backup, intermediate) -%}
  {% do log('Applying UPDATE INDEXES to: ' ~ relation) -%}
  {% for name in changes.dropped %}{{ get_drop_index_sql(relation, name) }};
{% endfor -%}
{{ adapter.dispatch('refresh_materialized_view', 'dbt')(relation) }}
  {%- for index in changes.created %};
{{ get_create_index_sql(relation, index) }}
  {%- endfor %}
{%- endmacro %}
