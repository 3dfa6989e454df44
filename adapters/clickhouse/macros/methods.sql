{# The methods that dbt-clickhouse gives `adapter`, and its macros that projects call. #}

{% macro clickhouse__adapter_get_clickhouse_cluster_name() %}{% do return('"%s"' % target.cluster if target.cluster else none) %}{% endmacro %}

{% macro clickhouse__adapter_get_clickhouse_local_suffix() -%}
  {{ '_' if target.local_suffix and not target.local_suffix.startswith('_') }}{{ target.local_suffix or '' }}
{%- endmacro %}

{% macro clickhouse__adapter_get_clickhouse_local_db_prefix() -%}
  {{ target.local_db_prefix or '' }}{{ '_' if target.local_db_prefix and not target.local_db_prefix.endswith('_') }}
{%- endmacro %}

{% macro clickhouse__adapter_clickhouse_db_engine_clause() %}{{ 'ENGINE ' ~ target.database_engine if target.database_engine }}{% endmacro %}

{% macro clickhouse__adapter_should_on_cluster(materialized='', engine='') %}
  {% do return(true if target.cluster and 'replicated' not in (target.database_engine or '') | lower else false) %}
{% endmacro %}

{% macro clickhouse__adapter_supports_atomic_exchange() %}{% do return(true) %}{% endmacro %}

{% macro clickhouse__adapter_can_exchange(schema, rel_type) %}
  {% set asking = "select 1 from system.databases where name = %s and engine in ('Atomic', 'Replicated', 'Shared')" %}
  {% do return(execute and rel_type == 'table' and run_query(asking % rabbet_literal(schema)) | length > 0) %}
{% endmacro %}

{% macro clickhouse__adapter_is_before_version(version) %}{% do return(execute and not adapter.is_at_or_after_version(version)) %}{% endmacro %}

{% macro clickhouse__adapter_is_at_or_after_version(version) %}
  {% do return(execute and run_query('select version()')[0][0].split('.') | map('int') | list >= version.split('.') | map('int') | list) %}
{% endmacro %}

{% macro clickhouse__adapter_get_model_query_settings(model) %}
  {% set settings = clickhouse_settings(model['config'].get('query_settings')) if model and model.get('config') %}
  {% do return('\n%s\n' % settings if settings else '') %}
{% endmacro %}

{% macro clickhouse__adapter_get_model_settings(model, engine='MergeTree') %}
  {% do return('\n%s\n' % clickhouse_settings(clickhouse_table_settings(engine, model['config'].get('settings')))) %}
{% endmacro %}

{% macro clickhouse__adapter_format_columns(columns) %}
  {% set formatted = [] %}
  {% for column in columns %}{% do formatted.append(dict(name=column.name, data_type=column.data_type)) %}{% endfor %}
  {% do return(formatted) %}
{% endmacro %}

{% macro exchange_tables_atomic(old_relation, target_relation, obj_types='TABLES') -%}
  {% do run_query('exchange %s %s and %s%s' % (obj_types, old_relation, target_relation, on_cluster_clause(target_relation))) %}
{%- endmacro %}

{# The table function `s3`. An argument outranks the model's config of that name, and that the project's var. #}
{% macro clickhouse_s3source(
  config_name='', bucket='', path='', fmt='', structure='', aws_access_key_id='', aws_secret_access_key='', role_arn='',
  compression='', external_id=''
) %}
  {% do return(adapter.s3source_clause(
    config_name, config.get(config_name) or {}, bucket, path, fmt, structure, aws_access_key_id, aws_secret_access_key, role_arn,
    compression, external_id,
  )) %}
{% endmacro %}

{% macro clickhouse__adapter_s3source_clause(
  config_name, s3_model_config, bucket, path, fmt, structure, aws_access_key_id, aws_secret_access_key, role_arn,
  compression='', external_id=''
) %}
  {% set s3 = dict(var(config_name, {}) if config_name else {}, **s3_model_config) %}
  {% for name, value in dict(
    bucket=bucket, path=path, fmt=fmt, structure=structure, aws_access_key_id=aws_access_key_id,
    aws_secret_access_key=aws_secret_access_key, role_arn=role_arn, compression=compression, external_id=external_id,
  ).items() %}{% do s3.update({name: value or s3.get(name) or ''}) %}{% endfor %}
  {% if (not s3.aws_access_key_id) != (not s3.aws_secret_access_key) %}
    {% do exceptions.raise_compiler_error('set both `aws_access_key_id` and `aws_secret_access_key`, or neither') %}
  {% endif %}
  {% set columns = s3.structure.items() | map('join', ' ') if s3.structure is mapping else rabbet_as_list(s3.structure or none) %}
  {% set place = [s3.bucket.replace('https://', '').rstrip('/'), s3.path.lstrip('/')] | select | join('/') %}
  {% set texts = ['https://' ~ place] + [s3.aws_access_key_id, s3.aws_secret_access_key] | select | list + [s3.fmt] %}
  {% do texts.extend([columns | join(','), s3.compression] if s3.compression else [columns | join(',')] | select) %}
  {% set arguments, role = [], [] %}
  {% for text in texts %}{% do arguments.append(rabbet_literal(text)) %}{% endfor %}
  {% for name in ['role_arn', 'external_id'] if s3[name] %}{% do role.append('%s=%s' % (name, rabbet_literal(s3[name]))) %}{% endfor %}
  {% do return('s3(%s)' % (arguments + (['extra_credentials(%s)' % role | join(', ')] if role else [])) | join(', ')) %}
{% endmacro %}
