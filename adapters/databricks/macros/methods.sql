{# The methods that dbt-databricks gives `adapter`, and its macros that projects and packages call. #}

{% macro databricks__adapter_is_cluster() %}
  {% set named = (target.get('compute') or {}).get(config.get('databricks_compute')) if config is defined else none %}
  {% do return('/protocolv1/' in (named or target).http_path) %}
{% endmacro %}

{# A SQL warehouse counts as newer than any runtime. So does a cluster's `16.x` than any 16. #}
{% macro databricks__adapter_compare_dbr_version(major, minor) %}
  {% if not (execute and adapter.is_cluster()) %}{% do return(1) %}{% endif %}
  {% set shown = run_query('set spark.databricks.clusterUsageTags.sparkVersion')[0][1] %}
  {% set found = modules.re.search('(\\d+)\\.(\\d+|x)', shown) %}
  {% if not found %}{% do exceptions.raise_database_error('the cluster gives `%s` as its runtime, which names no version' % shown) %}{% endif %}
  {% set own = [found.group(1) | int, found.group(2) | int(default=minor + 1)] %}
  {% do return(0 if own == [major, minor] else 1 if own > [major, minor] else -1) %}
{% endmacro %}

{% macro databricks__adapter_has_dbr_capability(capability_name) %}
  {% set since = {
    'timestampdiff': (10, 4), 'insert_by_name': (12, 2), 'iceberg': (14, 3), 'comment_on_column': (16, 1),
    'json_column_metadata': (16, 2), 'replace_on': (17, 1), 'streaming_table_json_metadata': (17, 1),
    'describe_table_extended_as_json': (17, 3), 'insert_by_name_replace_where': (18, 0),
  } %}
  {% set name = capability_name | lower %}
  {% if name not in since %}{% do exceptions.raise_compiler_error('`%s` is no capability. They are: %s' % (name, since | join(', '))) %}{% endif %}
  {% if name == 'streaming_table_json_metadata' and not adapter.is_cluster() %}{% do return(false) %}{% endif %}
  {% do return(adapter.compare_dbr_version(*since[name]) >= 0) %}
{% endmacro %}

{% macro databricks__adapter_get_behavior_flag_no_warn(behavior_flag_name) %}
  {% do return(adapter.behavior[behavior_flag_name].no_warn) %}
{% endmacro %}

{% macro databricks__adapter_resolve_file_format(config) %}
  {% if config.get('table_format') != 'iceberg' %}{% do return(config.get('file_format') or 'delta') %}{% endif %}
  {% do return('parquet' if adapter.behavior.use_managed_iceberg.no_warn else 'delta') %}
{% endmacro %}

{% macro run_query_as(sql, name, fetch_result=true) %}
  {% call statement(name, fetch_result, auto_begin=false) %}{{ sql }}{% endcall %}
  {% if fetch_result %}{% do return(load_result(name).table) %}{% endif %}
{% endmacro %}

{% macro execute_multiple_statements(statements) %}
  {% for text in rabbet_as_list(statements) %}{% do run_query_as(text, 'main', fetch_result=false) %}{% endfor %}
{% endmacro %}

{% macro current_catalog() %}{% do return(adapter.dispatch('current_catalog', 'dbt')()) %}{% endmacro %}
{% macro databricks__current_catalog() %}{% do return(run_query_as('select current_catalog()', 'current_catalog')) %}{% endmacro %}

{% macro use_catalog(catalog) %}{% do adapter.dispatch('use_catalog', 'dbt')(catalog) %}{% endmacro %}
{% macro databricks__use_catalog(catalog) %}
  {% do run_query_as('use catalog ' ~ adapter.quote(catalog | lower), 'use_catalog', fetch_result=false) %}
{% endmacro %}

{% macro load_relation_with_metadata(relation) %}{% do return(load_cached_relation(relation)) %}{% endmacro %}

{% macro assert_not_null(function, arg) %}{% do return(adapter.dispatch('assert_not_null', 'dbt')(function, arg)) %}{% endmacro %}
{% macro databricks__assert_not_null(function, arg) -%}
  coalesce({{ function }}({{ arg }}), raise_error({{ rabbet_literal('%s(%s) is null' % (function, arg)) }}))
{%- endmacro %}

{% macro persist_constraints(relation, model) %}{% do databricks_add_constraints(relation) %}{% endmacro %}

{% macro apply_tags(relation, set_tags) %}
  {% if set_tags %}
    {% do databricks_need_unity(relation, 'a tag') %}
    {% set tags = databricks_pairs(databricks_texts(set_tags, 'databricks_tags')) %}
    {% do execute_multiple_statements('alter %s %s set tags %s' % (databricks_kind(relation), relation, tags)) %}
  {% endif %}
{% endmacro %}

{% macro apply_tblproperties(relation, tblproperties) %}
  {% set properties = databricks_texts(tblproperties, 'tblproperties') or databricks_properties() %}
  {% if properties %}
    {% do execute_multiple_statements('alter %s %s set tblproperties %s' % (databricks_kind(relation), relation, databricks_pairs(properties))) %}
  {% endif %}
{% endmacro %}

{# A key in the statement would stand in the log, and in the warehouse's history. #}
{% macro databricks_copy_into(
  target_table, source, file_format, expression_list=none, source_credential=none, source_encryption=none, validate=none,
  files=none, pattern=none, format_options=none, copy_options=none
) %}
  {% if source_credential or source_encryption %}
    {% do exceptions.raise_compiler_error('`source_credential` and `source_encryption` are not supported: read from an external location or a volume') %}
  {% elif files and pattern %}
    {% do exceptions.raise_compiler_error('`databricks_copy_into` takes `files` or `pattern`, and not both') %}
  {% endif %}
  {% set names = [] %}
  {% for file in files or [] %}{% do names.append(rabbet_literal(file)) %}{% endfor %}
  {% set copying %}
copy into {{ api.Relation.create(target.database, target.schema, target_table) }}
from {{ '(select %s from %s)' % (expression_list, rabbet_literal(source)) if expression_list else rabbet_literal(source) }}
fileformat = {{ file_format }}
    {{- '\nvalidate ' ~ validate if validate }}
    {{- '\nfiles = (%s)' % names | join(', ') if names }}
    {{- '\npattern = ' ~ rabbet_literal(pattern) if pattern }}
    {{- '\nformat_options ' ~ databricks_pairs(format_options) if format_options }}
    {{- '\ncopy_options ' ~ databricks_pairs(copy_options) if copy_options }}
  {% endset %}
  {% do run_query_as(copying, 'copy_into', fetch_result=false) %}
{% endmacro %}

{% macro run_pre_hooks() %}{% do run_hooks(pre_hooks, inside_transaction=false) %}{% do run_hooks(pre_hooks) %}{% endmacro %}

{% macro run_post_hooks() %}
  {% do run_hooks(post_hooks) %}{% do run_hooks(post_hooks, inside_transaction=false) %}
{% endmacro %}
