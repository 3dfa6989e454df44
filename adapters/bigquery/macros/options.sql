{# The configs that become clauses of `create`. #}

{% macro bigquery_layout_sql() %}
  {% set clauses = [partition_by(adapter.parse_partition_by(config.get('partition_by'))), cluster_by(config.get('cluster_by'))] %}
  {% do return(clauses | select | join('\n') ~ '\n') %}
{% endmacro %}

{% macro partition_by(partition_config) %}
  {% do return('partition by ' ~ partition_config.clause if partition_config else '') %}
{% endmacro %}

{% macro cluster_by(raw_cluster_by) %}
  {% do return('cluster by ' ~ rabbet_as_list(raw_cluster_by) | join(', ') if raw_cluster_by else '') %}
{% endmacro %}

{% macro bigquery_options(opts) %}
  {% set pairs = [] %}
  {% for name, value in opts.items() %}{% do pairs.append('%s = %s' % (name, value)) %}{% endfor %}
  {% do return('options (%s)' % pairs | join(', ') if pairs else '') %}
{% endmacro %}

{% macro bigquery_view_options(config, node) %}{% do return(bigquery_options(adapter.get_view_options(config, node))) %}{% endmacro %}

{% macro bigquery_table_options(config, node, temporary=false) %}
  {% do return(bigquery_options(adapter.get_table_options(config, node, temporary))) %}
{% endmacro %}

{% macro bigquery__adapter_get_view_options(config, node) %}
  {% if not execute %}{% do return({}) %}{% endif %}
  {% if config.get('enable_change_history') %}{% do rabbet_unsupported('`enable_change_history` on a view') %}{% endif %}
  {% do return(adapter.get_common_options(config, node)) %}
{% endmacro %}

{# A staged table expires by itself, in case its run dies. #}
{% macro bigquery__adapter_get_table_options(config, node, temporary=false) %}
  {% if not execute %}{% do return({}) %}{% endif %}
  {% if config.get('catalog_name') or (config.get('table_format') or 'default') | lower != 'default' %}
    {% do rabbet_unsupported('an Iceberg table (`table_format`, `catalog_name`)') %}
  {% endif %}
  {% set options = adapter.get_common_options(config, node) %}
  {% if config.get('kms_key_name') %}{% do options.update(kms_key_name=rabbet_literal(config.get('kms_key_name'))) %}{% endif %}
  {% set of_partitions = ['require_partition_filter', 'partition_expiration_days'] if config.get('partition_by') else [] %}
  {% for name in of_partitions + ['enable_change_history'] if not temporary and config.get(name) is not none %}
    {% do options.update({name: config.get(name) | string | lower}) %}
  {% endfor %}
  {% if temporary %}{% do options.update(expiration_timestamp=bigquery_hours_ahead(12)) %}{% endif %}
  {% do return(options) %}
{% endmacro %}

{% macro bigquery__adapter_get_common_options(config, node, temporary=false) %}
  {% if not execute %}{% do return({}) %}{% endif %}
  {% set options, labels = {}, bigquery_labels(config) %}
  {% if config.get('hours_to_expiration') is not none %}
    {% do options.update(expiration_timestamp=bigquery_hours_ahead(config.get('hours_to_expiration'))) %}
  {% endif %}
  {% if node and node.get('description') and config.persist_relation_docs() %}
    {% do options.update(description=rabbet_literal(node.description)) %}
  {% endif %}
  {% for name, entries in [('labels', labels), ('tags', config.get('resource_tags'))] if entries %}
    {% set pairs = [] %}
    {% for key, value in entries.items() %}
      {% do pairs.append('(%s, %s)' % (rabbet_literal(key | string), rabbet_literal(value | string))) %}
    {% endfor %}
    {% do options.update({name: '[%s]' % pairs | join(', ')}) %}
  {% endfor %}
  {% do return(options) %}
{% endmacro %}

{% macro bigquery_labels(config) %}
  {% set labels = {} %}
  {% for given in [config.get('meta') if config.get('labels_from_meta'), config.get('labels')] if given %}
    {% for key, value in given.items() %}{% do labels.update({key | string: value | string}) %}{% endfor %}
  {% endfor %}
  {% do return(labels) %}
{% endmacro %}

{% macro bigquery_hours_ahead(hours) %}timestamp_add(current_timestamp(), interval {{ hours }} hour){% endmacro %}
