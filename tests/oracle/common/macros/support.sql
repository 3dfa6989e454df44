{% macro batch() %}
select id, shop, amount, sold_on from {{ ref('sales') }} where batch_no = {{ var('batch') }}
{% endmacro %}

{% macro seen(name, value='called') %}{% if execute %}{% do print('SEEN %s: %s' % (name, value)) %}{% endif %}{% endmacro %}

{% macro print_expressions() %}
  {% if execute %}
    {# dbt-doris does not find a table that the same run has made. #}
    {% set find = api.Relation.create if target.type == 'doris' and var('batch') == 1 else adapter.get_relation %}
    {% set table = find(target.database, target.schema, 'plain_table') %}
    {% set columns = adapter.get_columns_in_relation(table) %}
    {% do seen('relation', [table, table.type, table.is_table, table.without_identifier()] | join(' ')) %}
    {% do seen('absent', adapter.get_relation(target.database, target.schema, 'no_such_table')) %}
    {% for column in columns %}
      {% do seen('column', [column.name, column.dtype, column.data_type, column.is_string(), column.is_number()] | join(' ')) %}
    {% endfor %}
    {% for value in expressions(table, columns) %}{% do seen('expression %s' % loop.index, value) %}{% endfor %}
  {% endif %}
{% endmacro %}

{# A snapshot's times and ids are each build's own. So are the tools' own tables, and the scratch views that dbt leaves. #}
{% macro print_relations() %}
  {% for schema in [target.schema, target.schema ~ '_other'] %}
    {% for relation in adapter.list_relations(target.database, schema) if not modules.re.search('(?i)^_rabbet|__dbt_view_tmp$', relation.identifier) %}
      {% set columns = [] %}
      {% for column in adapter.get_columns_in_relation(relation) if not column.name.lower().startswith('dbt_') %}
        {% do columns.append(column) %}
      {% endfor %}
      {% do seen(relation, [relation.type] + columns | map(attribute='name') | list + columns | map(attribute='data_type') | list) %}
      {% for row in run_query('select %s from %s' % (columns | map(attribute='quoted') | join(', '), relation)) %}
        {% do seen(relation, row | join(' | ')) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
{% endmacro %}
