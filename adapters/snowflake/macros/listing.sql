{# What a database or a schema holds, by `show` commands, which wake no warehouse. #}

{% macro snowflake__list_schemas(database) %}
  {% do return(snowflake_show('terse schemas in database ' ~ (database or target.database)).select(['name'])) %}
{% endmacro %}

{% macro snowflake__list_relations_without_caching(schema_relation) %}
  {% set schema = schema_relation if schema_relation is string else schema_relation.without_identifier() %}
  {% set listed, rows = snowflake_show('objects in ' ~ schema), [] %}
  {% for object in listed.rows if object['kind'] != 'TEMPORARY' %}
    {% set kind = 'interactive_table' if object.get('is_interactive') in ['Y', 'YES']
                  else 'dynamic_table' if object.get('is_dynamic') in ['Y', 'YES']
                  else object['kind'] | lower | replace(' ', '_') %}
    {% do rows.append(dict(
      database_name=object['database_name'], name=object['name'], schema_name=object['schema_name'], kind=kind,
      table_format='iceberg' if object.get('is_iceberg') in ['Y', 'YES'] else 'default',
    )) %}
  {% endfor %}
  {% do return(listed.from_object(rows)) %}
{% endmacro %}

{# `show` gives 10,000 rows at most, in the order of their names. #}
{% macro snowflake_show(what, after=none) %}
  {% set most = 10000 %}
  {% set page = run_query('show %s limit %s%s' % (what, most, ' from ' ~ rabbet_literal(after) if after else '')) %}
  {% set page = page.rename(column_names=page.column_names | map('lower') | list) %}
  {% do return(page if page | length < most else page.merge([page, snowflake_show(what, page.rows[-1]['name'])])) %}
{% endmacro %}
