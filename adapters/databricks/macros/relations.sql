{# Changing relations: names, columns, comments and grants. #}

{% macro databricks_kind(relation) %}{{ (relation.type or 'table') | replace('_', ' ') | replace('external', 'table') }}{% endmacro %}

{% macro databricks__get_drop_sql(relation) -%}
  drop {{ 'table' if relation.is_streaming_table else databricks_kind(relation) }} if exists {{ relation }}
{%- endmacro %}

{% macro databricks__drop_table(relation) %}drop table if exists {{ relation }}{% endmacro %}

{% macro databricks__drop_materialized_view(relation) %}drop materialized view if exists {{ relation }}{% endmacro %}

{% macro databricks__drop_view(relation) %}drop view if exists {{ relation }}{% endmacro %}

{# A bare new name would be taken in the session's schema. #}
{% macro databricks__rename_relation(from_relation, to_relation) -%}
  {% set type = from_relation.type or to_relation.type or 'table' -%}
  {% call statement('rename_relation') %}{{ rabbet_rename_sql(type, from_relation, to_relation) }}{% endcall %}
{%- endmacro %}

{% macro databricks__get_rename_sql(relation, new_name) -%}
  {{ rabbet_rename_sql(relation.type, relation, relation.without_identifier() ~ '.' ~ databricks_quoted(new_name)) }}
{%- endmacro %}

{% macro databricks__alter_relation_add_remove_columns(relation, add_columns=none, remove_columns=none) -%}
  {% if remove_columns -%}
    {# A column with a governed tag cannot be dropped. -#}
    {% set tags = databricks_lookup(relation, ['column_tag']).get('column_tag', []) -%}
    {% for column in remove_columns -%}
      {% for tag in tags if tag.subject == column.name | lower -%}
        {% do run_query('alter table %s alter column %s unset tags (%s)' % (relation, column.quoted, rabbet_literal(tag.name))) -%}
      {% endfor -%}
    {% endfor -%}
    {% do run_query('alter table %s drop columns (%s)' % (relation, remove_columns | map(attribute='quoted') | join(', '))) -%}
  {% endif -%}
  {% set added = [] -%}
  {% for column in add_columns or [] %}{% do added.append(column.quoted ~ ' ' ~ column.data_type) %}{% endfor -%}
  {% if added %}{% do run_query('alter table %s add columns (%s)' % (relation, added | join(', '))) %}{% endif %}
{%- endmacro %}

{# Each comment is a commit of its own, so only those that differ are sent. #}
{% macro databricks__persist_docs(relation, model, for_relation=true, for_columns=true) -%}
  {% set for_relation = for_relation and model.description and config.persist_relation_docs() -%}
  {% set for_columns = for_columns and model.columns and config.persist_column_docs() -%}
  {% if (for_relation or for_columns) and relation.type != 'function' -%}
    {% set held = databricks_describe(relation) -%}
    {% if for_relation and held.details.get('Comment') != model.description -%}
      {% do run_query(alter_relation_comment(relation, model.description)) -%}
    {% endif -%}
    {% if for_columns %}{% do validate_doc_columns(relation, model.columns, held.columns | map(attribute=0) | list) %}{% endif -%}
    {% for name, _, comment in held.columns if for_columns -%}
      {% set description = databricks_declared_column(name).get('description') -%}
      {% if description and description != comment %}{% do run_query(databricks_comment_sql(relation, name, description)) %}{% endif -%}
    {% endfor -%}
  {% endif %}
{%- endmacro %}

{% macro databricks_comment_sql(relation, column, text) -%}
  {% if relation.is_view -%}
    comment on column {{ relation }}.{{ adapter.quote(column) }} is {{ rabbet_literal(text) }}
  {%- else -%}
    alter table {{ relation }} alter column {{ adapter.quote(column) }} comment {{ rabbet_literal(text) }}
  {%- endif %}
{%- endmacro %}

{% macro databricks__support_multiple_grantees_per_dcl_statement() %}{% do return(false) %}{% endmacro %}

{# `show grants` also lists what the schema and the catalog pass down, which cannot be revoked here. #}
{% macro databricks__get_show_grant_sql(relation) %}
  {% set own = [] %}
  {% for grant in run_query('show grants on ' ~ relation) if grant[2] == 'TABLE' and grant[1] != 'OWN' %}
    {% do own.append([grant[0], grant[1]]) %}
  {% endfor %}
  {% do return(databricks_rows_sql(own, ['grantee', 'privilege_type'])) %}
{% endmacro %}

{% macro databricks__get_grant_sql(relation, privilege, grantees) -%}
  grant {{ privilege }} on {{ 'function ' if relation.type == 'function' }}{{ relation }} to {{ databricks_quoted(grantees[0]) }}
{%- endmacro %}

{% macro databricks__get_revoke_sql(relation, privilege, grantees) -%}
  revoke {{ privilege }} on {{ relation }} from {{ adapter.quote(grantees[0]) }}
{%- endmacro %}
