{# What the warehouse holds. The SQL is the adapter's. #}

{% macro load_cached_relation(relation) %}
  {% do return(adapter.get_relation(relation.database, relation.schema, relation.identifier)) %}
{% endmacro %}

{% macro load_relation(relation) %}{% do return(load_cached_relation(relation)) %}{% endmacro %}

{# Looks for one relation, in a schema that may not be listed. Gives it with its type, or none. #}
{% macro rabbet_find_relation(relation) %}{% do return(adapter.dispatch('rabbet_find_relation', 'dbt')(relation)) %}{% endmacro %}
{% macro default__rabbet_find_relation(relation) %}
  {% do return(relation.incorporate(type='table') if adapter.get_exact_columns(relation) else none) %}
{% endmacro %}

{# Gives whether the relation exists, and the relation. It creates nothing in the warehouse. #}
{% macro get_or_create_relation(database, schema, identifier, type) %}
  {% do return(adapter.dispatch('get_or_create_relation', 'dbt')(database, schema, identifier, type)) %}
{% endmacro %}
{% macro default__get_or_create_relation(database, schema, identifier, type) %}
  {% set found = adapter.get_relation(database, schema, identifier) %}
  {% do return([found is not none, found or api.Relation.create(database, schema, identifier, type)]) %}
{% endmacro %}

{% macro information_schema_name(database) %}
  {% do return(adapter.dispatch('information_schema_name', 'dbt')(database)) %}
{% endmacro %}
{% macro default__information_schema_name(database) -%}{{ database ~ '.' if database }}INFORMATION_SCHEMA{% endmacro %}

{% macro list_schemas(database) %}{% do return(adapter.dispatch('list_schemas', 'dbt')(database)) %}{% endmacro %}
{% macro default__list_schemas(database) %}{% do return(adapter.query_metadata('schemas', database)) %}{% endmacro %}

{% macro check_schema_exists(information_schema, schema) %}
  {% do return(adapter.dispatch('check_schema_exists', 'dbt')(information_schema, schema)) %}
{% endmacro %}
{% macro default__check_schema_exists(information_schema, schema) %}
  {% set count = 1 if execute and adapter.check_schema_exists(information_schema.database, schema) else 0 %}
  {% do return(run_query('select ' ~ count ~ ' as count')) %}
{% endmacro %}

{% macro list_relations_without_caching(schema_relation) %}
  {% do return(adapter.dispatch('list_relations_without_caching', 'dbt')(schema_relation)) %}
{% endmacro %}
{% macro default__list_relations_without_caching(schema_relation) %}
  {% do return(adapter.query_metadata('relations', [schema_relation])) %}
{% endmacro %}

{% macro get_catalog(information_schema, schemas) %}
  {% do return(adapter.dispatch('get_catalog', 'dbt')(information_schema, schemas)) %}
{% endmacro %}
{% macro default__get_catalog(information_schema, schemas) %}
  {% set places = [] %}
  {% for schema in schemas %}{% do places.append(api.Relation.create(information_schema.database, schema)) %}{% endfor %}
  {% do return(adapter.query_metadata('catalog', places)) %}
{% endmacro %}

{% macro get_catalog_relations(information_schema, relations) %}
  {% do return(adapter.dispatch('get_catalog_relations', 'dbt')(information_schema, relations)) %}
{% endmacro %}
{% macro default__get_catalog_relations(information_schema, relations) %}
  {% do return(adapter.query_metadata('catalog', relations, only_named=true)) %}
{% endmacro %}

{% macro get_relation_last_modified(information_schema, relations) %}
  {% do return(adapter.dispatch('get_relation_last_modified', 'dbt')(information_schema, relations)) %}
{% endmacro %}
{% macro default__get_relation_last_modified(information_schema, relations) %}
  {% do rabbet_unsupported('freshness without a `loaded_at_field` or a `loaded_at_query`') %}
{% endmacro %}
