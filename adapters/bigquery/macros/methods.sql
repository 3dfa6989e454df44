{# The methods that dbt-bigquery gives `adapter`. Those that reach BigQuery do nothing while parsing. #}

{% macro bigquery__adapter_parse_partition_by(raw_partition_by) %}
  {% set partition = adapter.read_partition_by(raw_partition_by) %}
  {% if not partition %}{% do return(none) %}{% endif %}
  {% set is_date = partition.data_type == 'date' %}
  {% set methods = dict(
    render=adapter.bind(bigquery_render_partition, partition),
    render_wrapped=adapter.bind(bigquery_render_wrapped_partition, partition),
    reject_partition_field_column=adapter.bind(bigquery_without_partition_field, partition),
  ) %}
  {% for name, value in dict(
    data_type_for_partition='timestamp' if partition.time_ingestion_partitioning and not is_date else partition.data_type,
    data_type_should_be_truncated=bigquery_is_truncated(partition),
    time_partitioning_field='_PARTITIONDATE' if is_date else '_PARTITIONTIME', insertable_time_partitioning_field='_PARTITIONTIME',
  ).items() %}{% do methods.update({name: adapter.bind(bigquery_constant, value)}) %}{% endfor %}
  {% do return(dict(partition, **methods)) %}
{% endmacro %}

{% macro bigquery_constant(value) %}{% do return(value) %}{% endmacro %}

{% macro bigquery_is_truncated(partition) %}
  {% do return(not partition.range and (partition.data_type, partition.granularity) != ('date', 'day')) %}
{% endmacro %}

{% macro bigquery_render_partition(partition, alias=none) -%}
  {% set name = partition.field if not partition.time_ingestion_partitioning
                else '_PARTITIONDATE' if partition.data_type == 'date' else '_PARTITIONTIME' -%}
  {% set column = alias ~ '.' ~ name if alias else name -%}
  {{ '%s_trunc(%s, %s)' % (partition.data_type, column, partition.granularity) if bigquery_is_truncated(partition) else column }}
{%- endmacro %}

{% macro bigquery_render_wrapped_partition(partition, alias=none) -%}
  {% set column, range = bigquery_render_partition(partition, alias), partition.range -%}
  {% if range -%}
    {{ column if range.interval == 1 else '({0} - MOD({0} - {1}, {2}))'.format(column, range.start, range.interval) }}
  {%- else -%}
    {{ column if bigquery_is_truncated(partition) or partition.time_ingestion_partitioning else 'date(%s)' % column }}
  {%- endif %}
{%- endmacro %}

{% macro bigquery_without_partition_field(partition, columns) %}{% do return(bigquery_without(columns, partition.field)) %}{% endmacro %}

{% macro bigquery__adapter_add_time_ingestion_partition_column(partition_by, columns) %}
  {% do return(columns + [api.Column('_PARTITIONTIME', 'TIMESTAMP')]) %}
{% endmacro %}

{% macro bigquery__adapter_is_replaceable(relation, conf_partition, conf_cluster) %}
  {% set held = bigquery_resources([relation])[0] if execute and relation %}
  {% do return(not held or bigquery_layout(held) == bigquery_wanted_layout(conf_partition, conf_cluster)) %}
{% endmacro %}

{% macro bigquery__adapter_get_columns_in_select_sql(select_sql) %}
  {% if not execute %}{% do return([]) %}{% endif %}
  {% do return(bigquery_dry_run(select_sql) or bigquery_columns_by_staging(select_sql)) %}
{% endmacro %}

{% macro bigquery_columns_by_staging(select) %}
  {% set empty = make_temp_relation(this, '__dbt_shape') %}
  {% do adapter.stage(bigquery_scratch_table_sql(empty, get_empty_subquery_sql(select)), empty) %}
  {% do return(adapter.get_exact_columns(empty)) %}
{% endmacro %}

{% macro bigquery__adapter_get_dataset_location(relation) %}
  {% do return((bigquery_resources([relation.without_identifier()])[0] or {}).get('location') if execute else '') %}
{% endmacro %}

{% macro bigquery__adapter_get_partitions_metadata(table) %}{% do return(dbt.get_partitions_metadata(table)) %}{% endmacro %}

{% macro bigquery__adapter_update_columns(relation, columns) %}
  {% if execute and columns %}{% do bigquery_describe(relation, none, columns, warns=false) %}{% endif %}
  {% do return(none) %}
{% endmacro %}

{% macro bigquery__adapter_update_table_description(database, schema, identifier, description) %}
  {% if execute %}{% do bigquery_describe(api.Relation.create(database, schema, identifier), description, {}) %}{% endif %}
  {% do return(none) %}
{% endmacro %}

{% macro bigquery__adapter_alter_table_add_columns(relation, columns) %}
  {% do return(adapter.alter_table_add_remove_columns(relation, columns, none)) %}
{% endmacro %}

{% macro bigquery__adapter_alter_table_add_remove_columns(relation, add_columns, remove_columns) %}
  {% set added, dropped = [], [] %}
  {% for column in add_columns or [] %}{% do added.append('add column %s %s' % (column.quoted, column.data_type)) %}{% endfor %}
  {% for column in remove_columns or [] %}{% do dropped.append('drop column ' ~ column.quoted) %}{% endfor %}
  {% for changes in [added, dropped] if changes and execute %}{% do run_query('alter table %s %s' % (relation, changes | join(', '))) %}{% endfor %}
  {% do return(none) %}
{% endmacro %}

{% macro bigquery__adapter_copy_table(source, destination, materialization) %}
  {% if materialization not in ['table', 'incremental'] %}
    {% do exceptions.raise_compiler_error('`copy_materialization` must be `table` or `incremental`, not ' ~ materialization) %}
  {% endif %}
  {% set sources = [] %}
  {% for relation in ([source] if source is mapping else source) %}{% do sources.append(bigquery_name(relation)) %}{% endfor %}
  {% if execute %}
    {% do bigquery_api('copy', sources=sources, destination=bigquery_name(destination), appends=materialization == 'incremental') %}
  {% endif %}
  {% do return('COPY TABLE with materialization: ' ~ materialization) %}
{% endmacro %}

{% macro bigquery__adapter_grant_access_to(entity, entity_type, role, grant_target_dict) %}
  {% set view = dict(projectId=entity.database, datasetId=entity.schema, tableId=entity.identifier) if entity_type == 'view' %}
  {% set entry = dict({entity_type: view or entity}, **({'role': role} if role else {})) %}
  {% if execute %}
    {% do bigquery_api('authorize', of=dict(project=grant_target_dict['project'], dataset=grant_target_dict['dataset']), entry=entry) %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}

{% macro grant_access_to(entity, entity_type, role, grant_target_dict) -%}
  {% do adapter.grant_access_to(entity, entity_type, role, grant_target_dict) %}
{%- endmacro %}
