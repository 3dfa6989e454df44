{# Creating and dropping relations. Postgres reaches one database, so a schema is named without it. #}

{% macro postgres__rabbet_schema_name(relation) -%}
  {% if relation.database %}{% do adapter.verify_database(relation.database) %}{% endif -%}
  {{ relation.without_identifier().include(database=false) }}
{%- endmacro %}

{% macro postgres__information_schema_name(database) %}information_schema{% endmacro %}

{% macro postgres__create_table_as(temporary, relation, sql) -%}
  {{ rabbet_create_table(temporary, relation, sql, kind='unlogged' if config.get('unlogged') else '') }}
{%- endmacro %}

{% macro postgres__get_create_index_sql(relation, index_dict) -%}
  {% set index = adapter.parse_index(index_dict) -%}
  create {{ 'unique ' if index.unique }}index {{ adapter.quote(index.render(relation)) }} on {{ relation }}
  {{- ' using ' ~ index.type if index.type }} ({{ index.columns | join(', ') }})
{%- endmacro %}

{% macro postgres__copy_grants() %}{% do return(false) %}{% endmacro %}

{% macro postgres__rabbet_comment_text(description) %}{{ postgres_escape_comment(description) }}{% endmacro %}

{# dbt's own adapter has the rest, so a project or a package may call or override them by name. #}
{% macro postgres_escape_comment(comment) %}{{ rabbet_literal(comment) }}{% endmacro %}

{% macro postgres__make_relation_with_suffix(base_relation, suffix, dstring) %}
  {% set time = modules.datetime.datetime.now().strftime('%H%M%S%f') if dstring else '' %}
  {% do return(rabbet_with_suffix(base_relation, suffix ~ time)) %}
{% endmacro %}

{% macro postgres__make_intermediate_relation(base_relation, suffix) %}
  {% do return(postgres__make_relation_with_suffix(base_relation, suffix, false)) %}
{% endmacro %}

{% macro postgres__make_backup_relation(base_relation, backup_relation_type, suffix) %}
  {% do return(postgres__make_relation_with_suffix(base_relation, suffix, false).incorporate(type=backup_relation_type)) %}
{% endmacro %}

{% macro postgres__make_temp_relation(base_relation, suffix) %}
  {% set unique = postgres__make_relation_with_suffix(base_relation, suffix, true) %}
  {% if adapter.capability('stages_in_schema') %}{% do return(unique.incorporate(type='table')) %}{% endif %}
  {% do return(unique.incorporate(path=dict(database=none, schema=none))) %}
{% endmacro %}

{% macro postgres__get_columns_in_relation(relation) %}
  {% do return(dbt.default__get_columns_in_relation(relation)) %}
{% endmacro %}
