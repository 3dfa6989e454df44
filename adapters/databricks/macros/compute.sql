{# The warehouse that a node runs on, and the tags by which its cost is traced to it. #}

{% macro databricks_route_node() %}
  {% set compute, own = config.get('databricks_compute'), config.get('query_tags') %}
  {% if target.get('driver') or target.get('dsn') %}
    {% if compute or own %}{% do rabbet_unsupported('`databricks_compute` or `query_tags` over ODBC') %}{% endif %}
    {% do return(none) %}
  {% endif %}
  {% set own = fromjson(own, own) if own is string else own %}
  {% set tags = {'@@dbt_model_name': model.name[:128], '@@dbt_materialized': config.get('materialized'), '@@dbt_core_version': dbt_version} %}
  {% do adapter.call_service('configure', compute=compute, query_tags=dict(databricks_texts(own, 'query_tags'), **tags)) %}
{% endmacro %}
