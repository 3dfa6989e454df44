{# Schemas, views, functions, and changes to relations. #}

{# Starburst Galaxy keeps all functions in this schema, which no one can create. #}
{% macro is_galaxy_functions_schema(relation) %}
  {% do return((relation.database | lower, relation.schema | lower) == ('galaxy', 'functions')) %}
{% endmacro %}

{% macro trino__generate_schema_name(custom_schema_name=none, node=none) -%}
  {% set is_fixed = node and is_galaxy_functions_schema({'database': node.database, 'schema': custom_schema_name | trim}) -%}
  {{ custom_schema_name | trim if is_fixed else dbt.default__generate_schema_name(custom_schema_name, node) }}
{%- endmacro %}

{% macro trino__create_schema(relation) %}
  {% if not is_galaxy_functions_schema(relation) %}{% do dbt.default__create_schema(relation) %}{% endif %}
{% endmacro %}

{# Only some connectors have `cascade`. #}
{% macro trino__drop_schema(relation) %}
  {% set schema = relation.without_identifier() %}
  {% if not adapter.check_schema_exists(relation.database, relation.schema) %}{% do return(none) %}{% endif %}
  {% for database, name, _, type in list_relations_without_caching(schema) %}
    {% do drop_relation(api.Relation.create(database, relation.schema, name, type)) %}
  {% endfor %}
  {% for function in run_query('show functions from %s' % schema) %}
    {% do run_query('drop function %s.%s(%s)' % (schema, adapter.quote(function[0]), function[2])) %}
  {% endfor %}
  {% call statement('drop_schema') %}drop schema if exists {{ schema }}{% endcall %}
{% endmacro %}

{% macro trino__create_view_as(relation, sql) -%}
  {% set security = config.get('view_security') or 'definer' -%}
  {% if security | lower not in ['definer', 'invoker'] -%}
    {% do exceptions.raise_compiler_error('`view_security` must be definer or invoker, not `%s`' % security) -%}
  {% endif -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
{{ rabbet_sql_header() }}
create or replace view {{ relation }} security {{ security }} as
{{ sql }}
{% endmacro %}

{% macro trino__get_replace_view_sql(relation, sql) %}{{ create_view_as(relation, sql) }}{% endmacro %}

{% macro trino__get_create_materialized_view_as_sql(relation, sql) -%}
create materialized view {{ relation }}
  {{- ' grace period %s' % config.get('grace_period') if config.get('grace_period') is not none }} {{ properties() }} as
{{ sql }}
{% endmacro %}

{# As in dbt-trino, a changed config takes a full refresh. #}
{% macro trino__get_materialized_view_configuration_changes(existing_relation, new_config) %}{% do return(none) %}{% endmacro %}

{% macro trino_kind(relation) %}{{ (relation.type or 'table') | replace('_', ' ') }}{% endmacro %}

{% macro trino__get_drop_sql(relation) %}drop {{ trino_kind(relation) }} if exists {{ relation }}{% endmacro %}

{# A name alone would be looked for in the session's schema. #}
{% macro trino__rename_relation(from_relation, to_relation) -%}
  {% call statement('rename_relation') %}alter {{ trino_kind(from_relation) }} {{ from_relation }} rename to {{ to_relation }}{% endcall %}
{%- endmacro %}

{% macro trino__get_rename_sql(relation, new_name) -%}
  alter {{ trino_kind(relation) }} {{ relation }} rename to {{ relation.without_identifier() }}.{{ new_name }}
{%- endmacro %}

{# Few connectors change a type in place. The old column goes only once the new one has its name and its values. #}
{% macro trino__alter_column_type(relation, column_name, new_column_type) -%}
  {% set column, new, old = adapter.quote(column_name), adapter.quote(column_name ~ '__dbt_alter'), adapter.quote(column_name ~ '__dbt_backup') -%}
  {% call statement('alter_column_type') -%}
alter table {{ relation }} drop column if exists {{ new }};
alter table {{ relation }} add column {{ new }} {{ new_column_type }};
update {{ relation }} set {{ new }} = cast({{ column }} as {{ new_column_type }});
alter table {{ relation }} rename column {{ column }} to {{ old }};
alter table {{ relation }} rename column {{ new }} to {{ column }};
alter table {{ relation }} drop column {{ old }}
  {%- endcall %}
{%- endmacro %}

{# Finishes or undoes a change of type that a killed run left half done. #}
{% macro trino__rabbet_mend_table(relation) %}
  {% set names = get_list_of_column_names(adapter.get_exact_columns(relation)) %}
  {% for name in names if name.endswith('__dbt_alter') or name.endswith('__dbt_backup') %}
    {% set stem = name.rpartition('__dbt_')[0] %}
    {% set takes_name = stem not in names and name.endswith('__dbt_alter') %}
    {% do run_query('alter table %s %s' % (
      relation, 'rename column %s to %s' % (adapter.quote(name), adapter.quote(stem)) if takes_name else 'drop column ' ~ adapter.quote(name)
    )) %}
  {% endfor %}
{% endmacro %}

{% macro trino__persist_docs(relation, model, for_relation=true, for_columns=true) %}
  {% if target.starburst_url and (config.persist_relation_docs() or config.persist_column_docs()) %}
    {% do rabbet_unsupported('sending descriptions to `starburst_url`') %}
  {% endif %}
  {% do dbt.default__persist_docs(relation, model, for_relation, for_columns) if relation.type != 'function' %}
{% endmacro %}

{# Trino keeps each name in lower case, even a quoted one. #}
{% macro validate_doc_columns(relation, column_dict, existing_column_names) %}
  {% set present = {} %}
  {% for name, column in column_dict.items() %}
    {% if name | lower in existing_column_names %}{% do present.update({name: column}) %}
    {% else %}{% do exceptions.warn('The column `%s` has a description, and is not in %s.' % (name, relation)) %}{% endif %}
  {% endfor %}
  {% do return(present) %}
{% endmacro %}

{% macro trino__rabbet_comment_text(description) %}{{ rabbet_literal(description) if description else 'null' }}{% endmacro %}

{% macro trino__copy_grants() %}{% do return(config.get('on_table_exists') in ['replace', 'skip'] or config.get('materialized') == 'view') %}{% endmacro %}

{% macro trino__support_multiple_grantees_per_dcl_statement() %}{% do return(false) %}{% endmacro %}

{% macro trino__get_grant_sql(relation, privilege, grantees) -%}
  {% if relation.type == 'function' %}{% do rabbet_unsupported('a grant on a function') %}{% endif -%}
  grant {{ privilege }} on {{ relation }} to {{ adapter.quote(grantees[0]) }}
{%- endmacro %}

{% macro trino__scalar_function_create_replace_signature_sql(target_relation) -%}
create or replace function {{ target_relation.render() }} ({{ formatted_scalar_function_args_sql() }})
returns {{ model.returns.data_type }} {{ scalar_function_volatility_sql() }}
{{ 'comment ' ~ rabbet_literal(model.description) if model.description }}
{%- endmacro %}

{% macro trino__scalar_function_body_sql() %}return {{ model.compiled_code | trim }}
{% endmacro %}

{% macro trino__scalar_function_volatility_sql() -%}
  {% set volatility, keywords = model.config.get('volatility'), {'deterministic': 'deterministic', 'non-deterministic': 'not deterministic'} -%}
  {% if volatility and volatility not in keywords %}{% do exceptions.warn('Trino has no `%s` functions, so %s declares nothing.' % (volatility, model.name)) %}{% endif -%}
  {{ keywords.get(volatility, '') }}
{%- endmacro %}
