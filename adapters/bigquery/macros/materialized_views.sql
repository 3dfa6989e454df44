{# Materialized views. As in dbt, a change to the query takes a full refresh, and a change to the config does not. #}

{% macro bigquery__get_create_materialized_view_as_sql(relation, sql) -%}
{{ rabbet_sql_header() }}
create or replace materialized view {{ relation }}
{{ bigquery_layout_sql() }}{{ bigquery_options(bigquery_materialized_view_options()) }} as
{{ sql }}
{%- endmacro %}

{% macro bigquery__get_replace_materialized_view_sql(relation, sql) %}
  {% do return(get_create_materialized_view_as_sql(relation, sql)) %}
{% endmacro %}

{% macro bigquery_materialized_view_options() %}
  {% set options = adapter.get_common_options(config, model) %}
  {% set refreshes = config.get('enable_refresh', true) | string | lower != 'false' %}
  {% do options.update(enable_refresh=refreshes | string | lower) %}
  {% if refreshes %}{% do options.update(refresh_interval_minutes=config.get('refresh_interval_minutes') or 30) %}{% endif %}
  {% if refreshes and config.get('max_staleness') %}{% do options.update(max_staleness=config.get('max_staleness')) %}{% endif %}
  {% if config.get('expiration_timestamp') %}{% do options.setdefault('expiration_timestamp', config.get('expiration_timestamp')) %}{% endif %}
  {% if config.get('kms_key_name') %}{% do options.update(kms_key_name=rabbet_literal(config.get('kms_key_name'))) %}{% endif %}
  {% do return(options) %}
{% endmacro %}

{# A staleness or an end is SQL in the config, which cannot be compared. So it is set again on each run. #}
{% macro bigquery__get_materialized_view_configuration_changes(existing_relation, new_config) %}
  {% set held, options = bigquery_resources([existing_relation])[0], bigquery_materialized_view_options() %}
  {% set partition = adapter.parse_partition_by(config.get('partition_by')) %}
  {% if bigquery_layout(held) != bigquery_wanted_layout(partition, config.get('cluster_by')) %}{% do return(dict(requires_full_refresh=true)) %}{% endif %}
  {% set view = held.get('materializedView') or {} %}
  {% set is_same = view.get('enableRefresh', true) | string | lower == options.enable_refresh
    and (options.enable_refresh == 'false' or view.get('refreshIntervalMs', 1800000) | float == options.refresh_interval_minutes | float * 60000)
    and (held.get('labels') or {}) == bigquery_labels(config)
    and not (held.get('maxStaleness') or 'max_staleness' in options or 'expiration_timestamp' in options) %}
  {% do return(none if is_same else dict(requires_full_refresh=false)) %}
{% endmacro %}

{% macro bigquery__get_alter_materialized_view_as_sql(relation, changes, sql, existing, backup, intermediate) -%}
  {% if changes.requires_full_refresh -%}
    {% do run_query(get_empty_subquery_sql(sql, rabbet_sql_header())) -%}
    {% do adapter.drop_relation(existing) -%}
    {{ get_create_materialized_view_as_sql(relation, sql) }}
  {%- else -%}
    {% set options = dict(dict(labels='[]', max_staleness='null'), **bigquery_materialized_view_options()) -%}
    {% do options.pop('kms_key_name', none) -%}
alter materialized view {{ relation }} set {{ bigquery_options(options) }};
{{ refresh_materialized_view(relation) }}
  {%- endif %}
{%- endmacro %}

{% macro bigquery__refresh_materialized_view(relation) -%}
  call bq.refresh_materialized_view({{ rabbet_literal([relation.database, relation.schema, relation.identifier] | join('.')) }})
{%- endmacro %}
