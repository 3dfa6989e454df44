{# Iceberg tables in Snowflake's own catalog. #}

{% macro snowflake_wants_iceberg(settings) %}
  {% set catalog, format = (settings.get('catalog_name') or '') | lower, (settings.get('table_format') or 'default') | lower %}
  {% if catalog not in ['', 'snowflake', 'info_schema'] %}{% do rabbet_unsupported('the catalog integration `%s`' % catalog) %}{% endif %}
  {% if format not in ['default', 'iceberg'] %}
    {% do exceptions.raise_compiler_error('`table_format` must be `default` or `iceberg`, not ' ~ format) %}
  {% endif %}
  {% do return(catalog == 'snowflake' or (not catalog and format == 'iceberg')) %}
{% endmacro %}

{# What `alter` calls the table. A node's own relation does not say which format it has. #}
{% macro snowflake_table_words(relation) %}
  {% set is_own = this is defined and this and this.identifier and relation.render().replace('"', '') | upper == this.render().replace('"', '') | upper %}
  {% set is_iceberg = relation.is_iceberg_format or (is_own and model.resource_type != 'seed' and snowflake_wants_iceberg(config)) %}
  {% do return('iceberg table' if is_iceberg and not relation.is_dynamic_table else 'table') %}
{% endmacro %}

{% macro snowflake_base_location(node) %}
  {% set parts = [node.config.get('base_location_root') or '_dbt', node.schema, node.alias, node.config.get('base_location_subpath')] %}
  {% do return(parts | select | join('/')) %}
{% endmacro %}

{% macro snowflake_iceberg_clauses(names) -%}
  {{ ' external_volume = ' ~ rabbet_literal(config.get('external_volume')) if config.get('external_volume') }}
  {{- " catalog = 'SNOWFLAKE' base_location = " ~ rabbet_literal(snowflake_base_location(model)) }}
  {%- for name in names if config.get(name) is not none %} {{ name }} = {{
    rabbet_literal(config.get(name)) if name == 'storage_serialization_policy' else config.get(name) }}
  {%- endfor %}
{%- endmacro %}

{# A table of one format cannot replace one of the other, or be swapped with it. #}
{% macro snowflake_changes_format(existing) %}
  {% do return(existing and not existing.is_view and existing.is_iceberg_format != snowflake_wants_iceberg(config)) %}
{% endmacro %}

{% macro snowflake__rabbet_mend_table(relation) %}
  {% if snowflake_changes_format(load_cached_relation(relation)) %}
    {% do exceptions.raise_compiler_error('%s has another `table_format` than the model asks for. Run it once with --full-refresh.' % (relation,)) %}
  {% endif %}
{% endmacro %}

{% macro snowflake__adapter_build_catalog_relation(model) %}
  {% if not (model and model.config) %}{% do return(none) %}{% endif %}
  {% set settings, is_iceberg = model.config, execute and snowflake_wants_iceberg(model.config) %}
  {% set described = dict(
    catalog_type='BUILT_IN' if is_iceberg else 'INFO_SCHEMA', catalog_name='SNOWFLAKE' if is_iceberg else 'INFO_SCHEMA',
    table_format='ICEBERG' if is_iceberg else 'DEFAULT', file_format=none, catalog_database=none,
    base_location=snowflake_base_location(model) if is_iceberg else none,
    cluster_by=rabbet_as_list(settings.get('cluster_by')) | join(', ') or none,
    automatic_clustering=settings.get('automatic_clustering') or false,
    is_transient=not is_iceberg and settings.get('transient', true),
  ) %}
  {% for name in ['external_volume', 'partition_by', 'change_tracking', 'iceberg_version', 'storage_serialization_policy',
                  'data_retention_time_in_days', 'max_data_extension_time_in_days'] %}
    {% do described.update({name: settings.get(name)}) %}
  {% endfor %}
  {% do return(described) %}
{% endmacro %}
