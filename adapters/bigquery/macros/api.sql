{# Calls of BigQuery's API. Each gives a list of resources. #}

{% macro bigquery_api(method) %}{% do return(adapter.call_service(method, **kwargs)) %}{% endmacro %}

{% macro bigquery_name(relation) %}
  {% do return(dict(project=relation.database, dataset=relation.schema, table=relation.identifier)) %}
{% endmacro %}

{# Each relation's resource, or none. A relation with no identifier stands for its dataset. #}
{% macro bigquery_resources(relations) %}
  {% set names = [] %}
  {% for relation in relations %}{% do names.append(bigquery_name(relation)) %}{% endfor %}
  {% do return(bigquery_api('resources', of=names)) %}
{% endmacro %}

{% macro bigquery__rabbet_find_relation(relation) %}
  {% set found = bigquery_resources([relation])[0] %}
  {% set kind = (found.get('type') or 'table') | lower if found %}
  {% do return(relation.incorporate(type=kind if kind in ['table', 'view', 'materialized_view'] else 'external') if found else none) %}
{% endmacro %}

{% macro bigquery__rabbet_read_for_free(table, columns) %}
  {% set names, rows = get_list_of_column_names(adapter.get_exact_columns(table)), [] %}
  {% for cells in bigquery_api('rows', of=bigquery_name(table)) %}
    {% set row = [] %}
    {% for name in columns %}{% do row.append(cells[names.index(name)]) %}{% endfor %}
    {% do rows.append(row) %}
  {% endfor %}
  {% do return(rows) %}
{% endmacro %}

{# A query's columns, from a dry run, which is free. None where that does not tell them, as after a `declare`. #}
{% macro bigquery_dry_run(select) %}
  {% for schema in bigquery_api('dry_run', sql='%s\nselect * from (\n%s\n)' % (rabbet_sql_header(), select)) %}
    {% set columns = [] %}
    {% for name, type in adapter.columns_of_schema(schema) %}{% do columns.append(api.Column(name, type)) %}{% endfor %}
    {% do return(columns or none) %}
  {% endfor %}
  {% do return(none) %}
{% endmacro %}

{% macro bigquery__rabbet_configure_session() %}
  {% set seconds, reservation = config.get('job_execution_timeout_seconds'), config.get('reservation') %}
  {% if seconds or reservation %}
    {% do adapter.reset_after_node() %}
    {% do bigquery_api('configure', timeout_seconds=seconds | float if seconds else none, reservation=reservation) %}
  {% endif %}
{% endmacro %}

{% macro bigquery__get_relation_last_modified(information_schema, relations) %}
  {% set rows = [] %}
  {% for relation, table in zip(relations, bigquery_resources(relations)) %}
    {% if not table or '*' in relation.identifier %}
      {% do exceptions.raise_compiler_error(relation ~ ' is no single table, so its freshness needs a `loaded_at_field`') %}
    {% endif %}
    {% do rows.append('select %s as `schema`, %s as identifier, timestamp_millis(%s) as last_modified, current_timestamp() as snapshotted_at'
                      % (rabbet_literal(relation.schema), rabbet_literal(relation.identifier), table.lastModifiedTime | int)) %}
  {% endfor %}
  {% call statement('last_modified', fetch_result=true) %}{{ rows | join('\nunion all\n') }}{% endcall %}
  {% do return(load_result('last_modified')) %}
{% endmacro %}

{% macro get_partitions_metadata(table) %}
  {% do return(run_query('select partition_id from %s.INFORMATION_SCHEMA.PARTITIONS where table_name = %s'
                         % (table.without_identifier(), rabbet_literal(table.identifier))) if execute else none) %}
{% endmacro %}
