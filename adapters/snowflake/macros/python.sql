{# Python models, which run as a stored procedure, and Python functions. #}

{% macro snowflake__rabbet_check_python_model() %}{% endmacro %}

{% macro snowflake__rabbet_submit_python(code, last_line) %}
  {% set packages = rabbet_as_list(config.get('packages')) | list %}
  {% if not modules.re.search('(?m)^snowflake-snowpark-python(?![\\w-])', packages | join('\n')) %}
    {% do packages.append('snowflake-snowpark-python') %}
  {% endif %}
  {% set integrations, secrets = rabbet_as_list(config.get('external_access_integrations')), [] %}
  {% for name, secret in (config.get('secrets') or {}).items() %}{% do secrets.append('%s = %s' % (rabbet_literal(name), secret)) %}{% endfor %}
  {% set definition = [
    'returns string language python',
    'runtime_version = ' ~ rabbet_literal((config.get('python_version') or '3.10') | string),
    'packages = (%s)' % rabbet_literals(packages),
    'external_access_integrations = (%s)' % integrations | join(', ') if integrations,
    'secrets = (%s)' % secrets | join(', ') if secrets,
    'imports = (%s)' % rabbet_literals(config.get('imports')) if config.get('imports'),
    "handler = 'main' execute as caller as",
    rabbet_literal(code),
  ] | select | join('\n') %}
  {# It runs as the caller, and so can change the session. #}
  {% do adapter.reset_after_node() %}
  {% if config.get('use_anonymous_sproc', true) %}
    {% do return(adapter.execute('with {0} as procedure ()\n{1}\ncall {0}()'.format(modules.re.sub('(?a)\\W|^(?=\\d)', '_', model.alias) ~ '__dbt_sp', definition))[0]) %}
  {% endif %}
  {% set procedure = rabbet_with_suffix(this, '__dbt_sp').render() %}
  {% do adapter.execute('create or replace procedure %s ()\n%s' % (procedure, definition)) %}
  {% set response, _ = adapter.execute('call %s()' % procedure) %}
  {% do adapter.execute('drop procedure if exists %s()' % procedure) %}
  {% do return(response) %}
{% endmacro %}

{# Snowpark replaces a table in one step, but takes none of these settings. #}
{% macro snowflake__rabbet_rebuild_from_python(relation) %}
  {% set existing = load_cached_relation(relation) %}
  {% set settings = [] %}
  {% for name in ['copy_grants', 'copy_tags', 'cluster_by', 'row_access_policy', 'table_tag', 'change_tracking'] %}
    {% do settings.append(config.get(name)) %}
  {% endfor %}
  {% if settings | select | list or snowflake_wants_iceberg(config) or (existing and (not existing.is_table or existing.is_iceberg_format)) %}
    {% do return(dbt.default__rabbet_rebuild_from_python(relation)) %}
  {% endif %}
  {% do rabbet_run_python(create_table_as(false, relation, compiled_code, 'python')) %}
  {% do return(none) %}
{% endmacro %}

{% macro snowflake__rabbet_python_writer(temporary, relation, compiled_code) %}
  {% do return(py_write_table(compiled_code, relation, temporary)) %}
{% endmacro %}

{% macro py_write_table(compiled_code, target_relation, temporary=false) -%}
  {% set kind = 'temporary' if temporary else 'transient' if snowflake_table_kind() == 'transient table' else '' -%}
{{ compiled_code }}


def main(session):
    df = model(dbtObj(session.table), session)
    if any(kind.__module__.startswith("pandas") for kind in type(df).__mro__):
        # Snowpark uploads the rows to a temporary table in the session's schema.
        session.use_schema({{ rabbet_python_literal(target_relation.without_identifier().render()) }})
        df = session.create_dataframe(df)
    df.write.mode("overwrite").save_as_table({{ rabbet_python_literal(rabbet_python_name(target_relation)) }}, table_type="{{ kind }}")
    return "OK"
{% endmacro %}

{% macro snowflake__scalar_function_python(target_relation) -%}
{{ snowflake__scalar_function_create_replace_signature_python(target_relation) }}
{{ scalar_function_body_sql() }}
{%- endmacro %}

{% macro snowflake__scalar_function_create_replace_signature_python(target_relation) -%}
{{ snowflake_python_function_head('function', target_relation) }}
{%- endmacro %}

{% macro snowflake__aggregate_function_python(target_relation) -%}
{{ snowflake_python_function_head('aggregate function', target_relation) }}
{{ scalar_function_body_sql() }}
{%- endmacro %}

{% macro snowflake_python_function_head(kind, relation) -%}
create or replace {{ kind }} {{ relation }} ({{ formatted_scalar_function_args_sql() }})
returns {{ model.returns.data_type }} language python {{ scalar_function_volatility_sql() }}
{{ get_function_python_options() }} as
{%- endmacro %}
