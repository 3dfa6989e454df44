{# Seeds. Not every catalog can rename a table or delete its rows, so a seed's table is made again from a loaded one. #}

{# As a query, so that the connector may choose its nearest types: Iceberg has no `timestamp(3)`. #}
{% macro trino__rabbet_seed_table_sql(relation, rows) -%}
  {% set declared = config.get('column_types') or {} -%}
create table {{ relation }} {{ properties(relation.identifier != this.identifier) }} as select
  {%- for name in rows.column_names %}
    {%- set type = adapter.convert_type(rows, loop.index0) %}
    {%- set times = rows.columns[loop.index0].values() | reject('none') if type == 'timestamp' else [] %}
    {%- set is_fine = times | map(attribute='microsecond') | reject('divisibleby', 1000) | list %}
  cast(null as {{ declared.get(name) or ('timestamp(6)' if is_fine else type) }})
    {{- ' as ' ~ adapter.quote_seed_column(name, config.get('quote_columns')) }}{{ ',' if not loop.last }}
  {%- endfor %}
with no data
{%- endmacro %}

{% macro trino__rabbet_rebuild_seed(relation, rows) %}
  {% if rabbet_project_loads_seeds() %}{% do return(rabbet_rebuild_seed_in_place(relation, rows)) %}{% endif %}
  {% set existing = load_cached_relation(relation) %}
  {% if not existing %}
    {% do adapter.drop_after_node(relation) %}
    {% set texts = rabbet_rebuild_seed_in_place(relation, rows) %}
    {% do adapter.keep_after_node(relation) %}
    {% do return(texts) %}
  {% endif %}
  {% set fresh, creation, loading = rabbet_load_seed_aside(relation, rows) %}
  {% set replaces = config.get('on_table_exists') == 'replace' %}
  {% if not replaces %}{% do adapter.drop_relation(existing) %}{% endif %}
  {% do run_query('create %stable %s %s as select * from %s' % ('or replace ' if replaces else '', relation, properties(), fresh)) %}
  {% do adapter.drop_relation(fresh) %}
  {% do return((creation, loading)) %}
{% endmacro %}

{% macro trino__reset_csv_table(model, full_refresh, old_relation, agate_table) %}
  {% do return(dbt.default__reset_csv_table(model, true, old_relation, agate_table)) %}
{% endmacro %}

{% macro trino__get_batch_size() %}{% do return(1000) %}{% endmacro %}
