{# Partitions that are copied, and partitions by time of ingestion. #}

{#
  Copies the batch's partitions over the table's, which is free. Gives false, with nothing changed, where a copy would
  not leave the rows that a `merge` does: a copy takes the batch's columns as they are, and drops the table's policies.
#}
{% macro bigquery_copy_partitions(staged, table, partition) %}
  {% set new, held = bigquery_resources([staged, table]) %}
  {% set is_alike = bigquery_layout(new) == bigquery_layout(held)
                    and bigquery_shape(adapter.get_exact_columns(staged)) == bigquery_shape(adapter.get_exact_columns(table)) %}
  {% set names = bigquery_partition_names(staged, partition) if is_alike and not bigquery_has_policy(table) else [none] %}
  {% if none in names %}{% do return(false) %}{% endif %}
  {# The oldest first, so that after a failure a model that goes on from its newest partition brings the rest. #}
  {% for name in names %}
    {% do adapter.copy_table(
      staged.incorporate(path=dict(identifier='%s$%s' % (staged.identifier, name))),
      table.incorporate(path=dict(identifier='%s$%s' % (table.identifier, name))), 'table',
    ) %}
  {% endfor %}
  {% do return(true) %}
{% endmacro %}

{# Of those that the config lists, or else of those that the batch has rows for. None for a value that is in none. #}
{% macro bigquery_partition_names(staged, partition) %}
  {% set listed, range, names = config.get('partitions'), partition.range, [] %}
  {% set values = 'select value from unnest([%s]) as value' % listed | join(', ') if listed
                  else 'select %s as value from %s' % (partition.field, staged) %}
  {% set pattern = dict(hour='%Y%m%d%H', day='%Y%m%d', month='%Y%m', year='%Y')[partition.granularity] %}
  {% set name = 'if(value >= {0} and value < {1}, value - mod(value - ({0}), {2}), null)'.format(range.start, range.end, range.interval) if range
                else "cast(format_timestamp('%s', cast(value as timestamp)) as int64)" % pattern %}
  {% for row in run_query(bigquery_with_header('', 'select distinct %s as name from (%s) order by 1' % (name, values))).rows %}
    {% do names.append(row[0]) %}
  {% endfor %}
  {% do return(names) %}
{% endmacro %}

{# The model's `field` is stored as the row's `_PARTITIONTIME`, which only an `insert` or a `merge` can set. #}
{% macro bigquery_ingestion_table_sql(relation, select, partition) -%}
  {% if rabbet_has_contract() %}{% do rabbet_unsupported('a contract with `time_ingestion_partitioning`') %}{% endif -%}
  {% set columns = bigquery_without(adapter.get_columns_in_select_sql(select), partition.field) -%}
  {% set names = columns | map(attribute='quoted') | join(', ') -%}
{{ rabbet_sql_header() }}
create or replace table {{ relation }} ({% for column in columns %}{{ column.quoted }} {{ column.data_type }}{{ ', ' if not loop.last }}{% endfor %})
{{ bigquery_layout_sql() }}{{ bigquery_table_options(config, model) }};
insert into {{ relation }} (_PARTITIONTIME, {{ names }})
select timestamp({{ partition.field }}), {{ names }} from (
{{ select }}
);
{%- endmacro %}

{# Gives the batch's rows and the columns to write, each with `_PARTITIONTIME` if the table is partitioned so. #}
{% macro bigquery_with_ingestion_time(rows, columns) %}
  {% set partition = adapter.parse_partition_by(config.get('partition_by')) %}
  {% if not (partition and partition.time_ingestion_partitioning) %}{% do return((rows, columns)) %}{% endif %}
  {% set stored = bigquery_without(bigquery_without(columns, partition.field), '_PARTITIONTIME') %}
  {% do return((
    '(select timestamp({0}) as _PARTITIONTIME, * except ({0}) from {1})'.format(partition.field, rows),
    adapter.add_time_ingestion_partition_column(partition, stored),
  )) %}
{% endmacro %}

{% macro bigquery__check_for_schema_changes(source_relation, target_relation) %}
  {% set changes = default__check_for_schema_changes(source_relation, target_relation) %}
  {% set partition = adapter.parse_partition_by(config.get('partition_by')) %}
  {% if not (partition and partition.time_ingestion_partitioning) %}{% do return(changes) %}{% endif %}
  {% set added = bigquery_without(changes.source_not_in_target, partition.field) %}
  {% do return(dict(
    changes, source_not_in_target=added, schema_changed=(added + changes.target_not_in_source + changes.new_target_types) | length > 0,
  )) %}
{% endmacro %}

{% macro bigquery_without(columns, name) %}
  {% set kept = [] %}
  {% for column in columns if column.name | lower != name | lower %}{% do kept.append(column) %}{% endfor %}
  {% do return(kept) %}
{% endmacro %}
