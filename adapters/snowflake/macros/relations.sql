{# Changing relations. A name without a schema would mean the session's, so each is written in full. #}

{% macro snowflake__rename_relation(from_relation, to_relation) -%}
  {% set type = from_relation.type or to_relation.type or 'table' -%}
  {% call statement('rename_relation') %}{{ rabbet_rename_sql(type, from_relation, to_relation.render()) }}{% endcall %}
{%- endmacro %}

{% macro snowflake__get_rename_table_sql(relation, new_name) -%}
  {{ rabbet_rename_sql('table', relation, snowflake_beside(relation, new_name)) }}
{%- endmacro %}

{% macro snowflake__get_rename_view_sql(relation, new_name) -%}
  {{ rabbet_rename_sql('view', relation, snowflake_beside(relation, new_name)) }}
{%- endmacro %}

{% macro snowflake_beside(relation, name) -%}
  {{ name if '.' in name | string else relation.without_identifier() ~ '.' ~ name }}
{%- endmacro %}

{% macro snowflake__get_drop_sql(relation) %}
  {% set kind = {'dynamic_table': 'dynamic table', 'external': 'external table', 'materialized_view': 'materialized view'}.get(relation.type ~ '') %}
  {% do return('drop %s if exists %s' % (kind, relation) if kind else default__get_drop_sql(relation)) %}
{% endmacro %}

{#
  Snowflake alters only a string's length and a number's precision. A copy of the table is no way round that: it would
  hold masked values, and only the rows that a policy shows.
#}
{% macro snowflake__alter_column_type(relation, column_name, new_column_type) -%}
  {% call statement('alter_column_type') -%}
alter {{ snowflake_table_words(relation) }} {{ relation }} alter column {{ adapter.quote(column_name) }} set data type {{ new_column_type }}
  {%- endcall %}
{%- endmacro %}

{# An Iceberg table's strings take no length. #}
{% macro snowflake__alter_relation_add_remove_columns(relation, add_columns=none, remove_columns=none) -%}
  {% set table = snowflake_table_words(relation) -%}
  {% for column in add_columns or [] -%}
    {% set is_unsized = table != 'table' and snowflake_type_family(column.data_type) == 'text' -%}
    {% do run_query('alter %s %s add column %s %s' % (table, relation, column.quoted, 'string' if is_unsized else column.data_type)) -%}
  {% endfor -%}
  {% for column in remove_columns or [] %}{% do run_query('alter %s %s drop column %s' % (table, relation, column.quoted)) %}{% endfor %}
{%- endmacro %}

{# Each statement commits, so all changes are checked before the first. #}
{% macro snowflake__rabbet_retype_columns(relation, retyped) %}
  {% do snowflake_check_retypes(relation, retyped) %}
  {% do dbt.default__rabbet_retype_columns(relation, retyped) %}
{% endmacro %}

{% macro snowflake__sync_column_schemas(on_schema_change, target_relation, schema_changes_dict) %}
  {% if on_schema_change == 'sync_all_columns' %}
    {% do snowflake_check_retypes(target_relation, schema_changes_dict.new_target_types) %}
  {% endif %}
  {% do dbt.default__sync_column_schemas(on_schema_change, target_relation, schema_changes_dict) %}
{% endmacro %}

{% macro snowflake_check_retypes(relation, retyped) %}
  {% for column in adapter.get_exact_columns(relation) if retyped %}
    {% for change in retyped if change.column_name == column.name %}
      {% if snowflake_type_family(column.data_type) != snowflake_type_family(change.new_type) %}
        {% do exceptions.raise_database_error(
          'the column `%s` of %s is %s, and the new rows have it as %s, which Snowflake cannot alter it to.\n'
          % (column.name, relation, column.data_type, change.new_type)
          ~ 'Cast the column in the query to the type that it should have. If that is a new one, use --full-refresh.'
        ) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
{% endmacro %}

{# The type, less the part that can be altered. #}
{% macro snowflake_type_family(data_type) %}
  {% set name, _, sizes = (data_type | lower | replace(' ', '')).partition('(') %}
  {% if name in ['varchar', 'charactervarying', 'text', 'string'] %}{% do return('text') %}{% endif %}
  {% do return('number,' ~ sizes.partition(',')[2] if name in ['number', 'numeric', 'decimal'] else name ~ sizes) %}
{% endmacro %}

{% macro snowflake__get_relation_last_modified(information_schema, relations) %}
  {% call statement('last_modified', fetch_result=true) -%}
select table_schema as "schema", table_name as "identifier", last_altered as "last_modified",
  {{ current_timestamp() }} as "snapshotted_at"
from {{ information_schema }}.tables
where {% for relation in relations -%}
  {{ ' or ' if not loop.first }}(upper(table_schema) = upper({{ rabbet_literal(relation.schema) }})
    and upper(table_name) = upper({{ rabbet_literal(relation.identifier) }}))
    {%- endfor %}
  {%- endcall %}
  {% do return(load_result('last_modified')) %}
{% endmacro %}

{% macro snowflake_refuse_loss_of_policy(table, advice) %}
  {% set policies = "select policy_name from table(%s.information_schema.policy_references(ref_entity_name => %s, ref_entity_domain => 'table'))" %}
  {% for policy in run_query(policies % (table.include(schema=false, identifier=false), rabbet_literal(table.render()))).rows %}
    {% do exceptions.raise_compiler_error(
      'the new rows do not fit the columns of %s, and a new table would lack its policy %s. %s' % (table, policy[0], advice)
    ) %}
  {% endfor %}
{% endmacro %}

{# An extract's copy keeps its grants, and its policies or else its rows. #}
{% macro snowflake__rabbet_refill_copy(fresh, copy) %}
  {% set changes = rabbet_copy_column_changes(fresh, copy) %}
  {% if changes.gone or changes.moved %}
    {% do snowflake_refuse_loss_of_policy(copy, 'Alter the table, or drop it.') %}
    {% do run_query('create or replace table %s copy grants as select * from %s' % (copy, fresh)) %}
  {% else %}
    {% if changes.added %}{% do alter_relation_add_remove_columns(copy, changes.added, []) %}{% endif %}
    {% do run_query('insert overwrite into %s select * from %s' % (copy, fresh)) %}
  {% endif %}
  {% do return(fresh) %}
{% endmacro %}
