{# Python models, which run on a cluster, and Python functions. #}

{% macro databricks_submission_method() %}
  {% do return(rabbet_submission_method(['all_purpose_cluster', 'job_cluster', 'serverless_cluster', 'workflow_job'])) %}
{% endmacro %}

{% macro databricks_python_cluster() %}
  {% set path = modules.re.match('/?sql/protocolv1/o/\\d+/([^?]+)', config.get('http_path') or target.http_path or '') %}
  {% do return(config.get('cluster_id') or (path.group(1) if path else none)) %}
{% endmacro %}

{% macro databricks__rabbet_check_python_model() %}
  {% set method = databricks_submission_method() %}
  {% if method == 'all_purpose_cluster' and not databricks_python_cluster() %}
    {% do exceptions.raise_compiler_error(
      'a SQL warehouse cannot run Python. Give the model the `cluster_id` or `http_path` of a cluster, or another `submission_method`.'
    ) %}
  {% elif method == 'job_cluster' and not config.get('job_cluster_config') %}
    {% do exceptions.raise_compiler_error('`submission_method: job_cluster` needs `job_cluster_config`') %}
  {% endif %}
  {% do databricks_job_access() %}
  {% do databricks_notebook_access() %}
{% endmacro %}

{% macro databricks__rabbet_submit_python(code, last_line) %}
  {% set method, packages, seconds = databricks_submission_method(), rabbet_as_list(config.get('packages')), config.get('timeout') %}
  {% if packages and config.get('notebook_scoped_libraries') %}
    {% set install = (['%pip install'] + (['--index-url', config.get('index_url')] if config.get('index_url') else []) + ['-q'] + packages) | join(' ') %}
    {% set code = [install, 'dbutils.library.restartPython()', code] | join('\n\n# COMMAND ----------\n\n') %}
  {% endif %}
  {% if method == 'all_purpose_cluster' and not config.get('create_notebook') %}
    {% do adapter.call_service('run_command', cluster_id=databricks_python_cluster(), code=code, timeout_seconds=seconds) %}
    {% do return({'_message': 'OK'}) %}
  {% endif %}

  {% set user = adapter.call_service('current_user')[0] %}
  {% set is_own = config.get('user_folder_for_python', adapter.behavior.use_user_folder_for_python.no_warn) %}
  {% set folder = '/Users/%s/dbt_python_models/%s' % (user, model.database) if is_own else '/Shared/dbt_python_models' %}
  {% set notebook = '%s/%s/%s' % (folder, model.schema, model.alias) %}
  {% do adapter.call_service('import_notebook', path=notebook, code=code, access=databricks_notebook_access()) %}

  {% set is_principal = modules.re.fullmatch('(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}', user) %}
  {% set access = [{'service_principal_name' if is_principal else 'user_name': user, 'permission_level': 'IS_OWNER'}] + databricks_job_access() %}
  {% set task = dict(task_key='inner_notebook', notebook_task=dict(notebook_path=notebook)) %}
  {% if method == 'workflow_job' %}
    {% set id = (config.get('python_job_config') or {}).get('existing_job_id') %}
    {% do adapter.call_service('run_workflow', settings=databricks_workflow(task), job_id=id | string if id else none, access=access, timeout_seconds=seconds) %}
  {% else %}
    {% do adapter.call_service('submit_run', settings=databricks_single_run(task, method), access=access, timeout_seconds=seconds) %}
  {% endif %}
  {% do return({'_message': 'OK'}) %}
{% endmacro %}

{% macro databricks_single_run(task, method) %}
  {% set settings, libraries = databricks_job_settings(), [] %}
  {% for package in rabbet_as_list(config.get('packages')) if not config.get('notebook_scoped_libraries') %}
    {% do libraries.append(dict(pypi=dict(package=package, **(dict(repo=config.get('index_url')) if config.get('index_url') else {})))) %}
  {% endfor %}
  {% do libraries.extend(config.get('additional_libs') or []) %}
  {% do task.update(libraries=libraries) if libraries %}
  {% do task.update(new_cluster=config.get('job_cluster_config')) if method == 'job_cluster' %}
  {% do task.update(existing_cluster_id=databricks_python_cluster()) if method == 'all_purpose_cluster' %}
  {% if config.get('environment_key') %}
    {% do task.update(environment_key=config.get('environment_key')) %}
    {% set spec = dict(environment_version='4', dependencies=config.get('environment_dependencies')) %}
    {% do settings.setdefault('environments', [dict(environment_key=config.get('environment_key'), spec=spec)]) if spec.dependencies %}
  {% endif %}
  {% do settings.pop('name', none) %}
  {% do settings.setdefault('queue', dict(enabled=true)) %}
  {% do return(dict(settings, run_name='-'.join([model.database, model.schema, model.alias, invocation_id]), tasks=[task])) %}
{% endmacro %}

{% macro databricks_workflow(task) %}
  {% set given, settings = config.get('python_job_config') or {}, databricks_job_settings() %}
  {% do task.notebook_task.update(source='WORKSPACE') %}
  {% if config.get('job_cluster_config') %}
    {% do task.update(new_cluster=config.get('job_cluster_config')) %}
  {% elif config.get('cluster_id') %}
    {% do task.update(existing_cluster_id=config.get('cluster_id')) %}
  {% endif %}
  {% set tasks = [] %}
  {% for each in [dict(task, **(given.get('additional_task_settings') or {}))] + (given.get('post_hook_tasks') or []) %}
    {% do tasks.append(dict(each)) %}
    {% do tasks[-1].update(existing_cluster_id=tasks[-1].pop('cluster_id')) if 'cluster_id' in each %}
  {% endfor %}
  {% do return(dict(settings, name=settings.get('name') or 'dbt__' ~ '-'.join([model.database, model.schema, model.alias]), tasks=tasks)) %}
{% endmacro %}

{# What `python_job_config` holds for the Jobs API itself. #}
{% macro databricks_job_settings() %}
  {% set settings = dict(config.get('python_job_config') or {}) %}
  {% for name in ['grants', 'existing_job_id', 'post_hook_tasks', 'additional_task_settings'] %}{% do settings.pop(name, none) %}{% endfor %}
  {% do return(settings) %}
{% endmacro %}

{% macro databricks_job_access() %}
  {% do return(databricks_access('access_control_list', dict(view='CAN_VIEW', run='CAN_MANAGE_RUN', manage='CAN_MANAGE'))) %}
{% endmacro %}

{% macro databricks_notebook_access() %}
  {% do return(databricks_access('notebook_access_control_list', dict(view='CAN_READ', run='CAN_RUN', manage='CAN_MANAGE'), ['CAN_EDIT'])) %}
{% endmacro %}

{# The job's `grants` at these levels, and then the entries of the named config. #}
{% macro databricks_access(name, levels, other_levels=[]) %}
  {% set grants, entries = (config.get('python_job_config') or {}).get('grants') or {}, [] %}
  {% for kind, level in levels.items() %}
    {% for holder in grants.get(kind) or [] %}{% do entries.append(dict(holder, permission_level=level)) %}{% endfor %}
  {% endfor %}
  {% set known = levels.values() | list + other_levels %}
  {% for entry in config.get(name) or [] %}
    {% if entry.get('permission_level') not in known %}
      {% do exceptions.raise_compiler_error('each entry of `%s` needs a `permission_level`: one of %s' % (name, known | join(', '))) %}
    {% endif %}
    {% do entries.append(entry) %}
  {% endfor %}
  {% do return(entries) %}
{% endmacro %}

{# Overwriting a Delta table is one commit. Any other setting of a table takes SQL, and so a second copy of the rows. #}
{% macro databricks__rabbet_rebuild_from_python(relation) %}
  {% set existing = load_cached_relation(relation) %}
  {% set held = databricks_lookup(existing, ['format', 'row_filter', 'mask']) if existing and existing.is_table else {} %}
  {% set is_plain = databricks_table_clauses(relation) == ['using delta', partition_cols('partitioned by') | trim] | select | join('\n')
                    and not databricks_declared_masks() and not config.get('catalog_name') %}
  {% set is_free = not existing or (databricks_is_replaceable(existing, held) and not held.get('row_filter') and not held.get('mask')) %}
  {% if not (is_plain and is_free) or databricks_has_enforced_constraints() %}
    {% do return(dbt.default__rabbet_rebuild_from_python(relation)) %}
  {% endif %}
  {% do rabbet_run_python(create_table_as(false, relation, compiled_code, 'python')) %}
  {% do databricks_add_constraints(relation) %}
  {% do databricks_set_tags(relation, {}) %}
  {% do return(none) %}
{% endmacro %}

{% macro databricks__rabbet_python_writer(temporary, relation, compiled_code) %}
  {% do return(create_python_intermediate_table(relation, compiled_code) if temporary else py_write_table(compiled_code, relation)) %}
{% endmacro %}

{% macro py_write_table(compiled_code, target_relation) %}
  {% do return(adapter.dispatch('py_write_table', 'dbt')(compiled_code, target_relation)) %}
{% endmacro %}
{% macro databricks__py_write_table(compiled_code, target_relation) -%}
{{ databricks_saving(compiled_code, target_relation, py_get_writer_options()) }}
{%- endmacro %}

{% macro create_python_intermediate_table(relation, compiled_code) -%}
  {% set mapping = databricks_properties().get('delta.columnMapping.mode') -%}
{{ databricks_saving(compiled_code, relation, '.format("delta")' ~ ('.option("delta.columnMapping.mode", %r)' % mapping if mapping else '')) }}
{%- endmacro %}

{% macro py_resolve_writer_format() %}{% do return(databricks_file_format()) %}{% endmacro %}

{% macro py_get_writer_options() -%}
  .format({{ rabbet_python_literal(py_resolve_writer_format()) }})
  {{- '.partitionBy(%r)' % (rabbet_as_list(config.get('partition_by')),) if config.get('partition_by') }}
  {{- '.clusterBy(%r)' % (rabbet_as_list(config.get('liquid_clustered_by')),) if config.get('liquid_clustered_by') }}
  {{- '.bucketBy(%d, %r)' % (config.get('buckets') | int, rabbet_as_list(config.get('clustered_by'))) if config.get('clustered_by') and config.get('buckets') }}
  {{- '.option("path", %r)' % databricks_location(this) if config.get('location_root') }}
{%- endmacro %}

{% macro databricks_saving(compiled_code, relation, options) -%}
{{ compiled_code }}

dbt = dbtObj(spark.table)
df = model(dbt, spark)
{{ rabbet_as_spark_frame() }}
(df.write.mode("overwrite").option("overwriteSchema", "true"){{ options }}).saveAsTable({{ rabbet_python_literal(rabbet_python_name(relation)) }})
{% endmacro %}

{% macro databricks__scalar_function_python(target_relation) -%}
  {% for name in ['runtime_version', 'entry_point'] if config.get(name) -%}
    {% do exceptions.warn('`%s` has no effect on Databricks, where the file is the body of the function.' % name) -%}
  {% endfor -%}
{{ databricks__scalar_function_create_replace_signature_python(target_relation) }}
{{ databricks__scalar_function_body_python() }}
{%- endmacro %}

{% macro databricks__scalar_function_create_replace_signature_python(target_relation) -%}
create or replace function {{ target_relation }} ({{ formatted_scalar_function_args_sql() }})
returns {{ model.returns.data_type }} language python as
{%- endmacro %}

{# The grammar has no other quotes for a body. #}
{% macro databricks__scalar_function_body_python() -%}
  {% if '$$' in model.compiled_code %}{% do exceptions.raise_compiler_error('on Databricks, a function in Python cannot hold `$$`') %}{% endif -%}
$$
{{ model.compiled_code }}
$$
{%- endmacro %}
