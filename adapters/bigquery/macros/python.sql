{# Python models, which run in Dataproc or in a notebook of BigFrames, and Python functions. #}

{% macro bigquery_submission_method() %}
  {% do return(rabbet_submission_method(['serverless', 'cluster', 'bigframes'], target.get('submission_method'))) %}
{% endmacro %}

{% macro bigquery__rabbet_check_python_model() %}
  {% for name in ['compute_region', 'gcs_bucket'] if not target.get(name) %}
    {% do exceptions.raise_compiler_error('a Python model needs `%s` in the profile' % name) %}
  {% endfor %}
  {% if bigquery_submission_method() == 'cluster' and not (config.get('dataproc_cluster_name') or target.get('dataproc_cluster_name')) %}
    {% do exceptions.raise_compiler_error('`submission_method: cluster` needs `dataproc_cluster_name`, in the config or the profile') %}
  {% endif %}
{% endmacro %}

{% macro bigquery__rabbet_submit_python(code, last_line) %}
  {% set method = bigquery_submission_method() %}
  {% set jar = config.get('jar_file_uri') or 'gs://spark-lib/bigquery/spark-bigquery-with-dependencies_2.13-0.34.0.jar' %}
  {% set runners = {
    'serverless': dict(batch=dict(id=config.get('batch_id'), jar=jar)),
    'cluster': dict(cluster=dict(name=config.get('dataproc_cluster_name') or target.get('dataproc_cluster_name'))),
    'bigframes': dict(notebook=dict(id=config.get('batch_id'), template=config.get('notebook_template_id') | string if config.get('notebook_template_id') else none)),
  } %}
  {% set code = bigquery_installing(rabbet_as_list(config.get('packages'))) ~ code if method == 'bigframes' else code %}
  {% set seconds = config.get('timeout') or (3600 if method == 'bigframes' else none) %}
  {% set job = bigquery_api('run_python', code=code, file='%s/%s.py' % (model.schema, model.alias), runner=runners[method], timeout_seconds=seconds)[0] %}
  {% do return({'_message': 'OK', 'job_id': job}) %}
{% endmacro %}

{# A package that the notebook's runtime has stays as it is, since BigFrames depends on it. #}
{% macro bigquery_installing(packages) -%}
  {% if packages -%}
import importlib.metadata, re, subprocess, sys
_missing = [name for name in {{ rabbet_python_literal(packages | list) }} if not any(importlib.metadata.distributions(name=re.match(r"[\w.-]*", name)[0]))]
if _missing:
    subprocess.run([sys.executable, "-m", "pip", "install", *_missing], check=True)
{% endif -%}
{% endmacro %}

{# The job never writes the model's own table, which it could leave empty. A copy of its table is free, and one step. #}
{% macro bigquery__rabbet_rebuild_from_python(relation) %}
  {% set has_options = bigquery_table_options(config, model) %}
  {% set wanted = bigquery_wanted_layout(adapter.parse_partition_by(config.get('partition_by')), config.get('cluster_by')) %}
  {% set staged = adapter.dispatch('rabbet_stage_python', 'dbt')(relation) %}
  {% if has_options or bigquery_layout(bigquery_resources([staged])[0] or {}) != wanted %}
    {% do return(rabbet_rebuild(relation, 'select * from %s' % (staged,))) %}
  {% endif %}
  {% do return(rabbet_put_in_place(staged, relation)) %}
{% endmacro %}

{% macro bigquery__rabbet_python_writer(temporary, relation, compiled_code) %}
  {% set write = bigframes_write_table if bigquery_submission_method() == 'bigframes' else py_write_table %}
  {% do return(write(compiled_code, relation)) %}
{% endmacro %}

{% macro bigquery__resolve_model_name(input_model_name) %}{% do return(input_model_name | string | replace('`', '')) %}{% endmacro %}

{% macro py_write_table(compiled_code, target_relation) -%}
  {% set partition = adapter.parse_partition_by(config.get('partition_by')) -%}
  {% set settings = dict(viewsEnabled='true', temporaryGcsBucket=target.gcs_bucket, enableListInference=config.get('enable_list_inference', true) | string) -%}
  {% do settings.update(intermediateFormat=config.get('intermediate_format')) if config.get('intermediate_format') -%}
  {# The connector partitions only what it writes by way of the bucket. -#}
  {% set options = dict(writeMethod='indirect' if partition else 'direct', writeDisposition='WRITE_TRUNCATE') -%}
  {% if partition and not partition.range and not partition.time_ingestion_partitioning -%}
    {% do options.update(partitionField=partition.field, partitionType=partition.granularity | upper) -%}
  {% endif -%}
  {% do options.update(clusteredFields=rabbet_as_list(config.get('cluster_by')) | join(',')) if config.get('cluster_by') -%}
from pyspark.sql import SparkSession
spark = SparkSession.builder.appName({{ rabbet_python_literal(model.name) }}).getOrCreate()
for _setting in {{ rabbet_python_literal(settings) }}.items():
    spark.conf.set(*_setting)
{{ compiled_code }}

dbt = dbtObj(spark.read.format("bigquery").load)
df = model(dbt, spark)
{{ rabbet_as_spark_frame() }}
df.write.mode("overwrite").format("bigquery").options(**{{ rabbet_python_literal(options) }}).save({{ rabbet_python_literal(rabbet_python_name(target_relation)) }})
{% endmacro %}

{% macro bigframes_write_table(compiled_code, target_relation) -%}
import bigframes.pandas as bpd
bpd.options.bigquery.ordering_mode = "partial"
bpd.options.bigquery.project = {{ rabbet_python_literal(target.project) }}
  {%- if target.location %}
bpd.options.bigquery.location = {{ rabbet_python_literal(target.location) }}
  {%- endif %}
session = bpd.get_global_session()
{{ compiled_code }}

dbt = dbtObj(bpd.read_gbq)
model(dbt, session).to_gbq({{ rabbet_python_literal(rabbet_python_name(target_relation)) }}, if_exists="replace")
session.close()
{% endmacro %}

{% macro bigquery__scalar_function_python(target_relation) -%}
{{ bigquery__scalar_function_create_replace_signature_python(target_relation) }}
{{ bigquery__get_function_body() }}
{%- endmacro %}

{% macro bigquery__scalar_function_create_replace_signature_python(target_relation) -%}
create or replace function {{ target_relation }} ({{ formatted_scalar_function_args_sql() }})
returns {{ model.returns.data_type }} language python
{{ get_function_python_options() }} {{ scalar_function_volatility_sql() }} as
{%- endmacro %}

{% macro bigquery__get_function_python_options() %}
  {% set options = dict(runtime_version=rabbet_function_setting('runtime_version', 'python-'), entry_point=rabbet_function_setting('entry_point')) %}
  {% do options.update(packages='[%s]' % rabbet_literals(config.get('packages'))) if config.get('packages') %}
  {% do return(bigquery_options(options)) %}
{% endmacro %}

{% macro bigquery__get_function_body() %}{{ rabbet_literal(model.compiled_code) }}{% endmacro %}
