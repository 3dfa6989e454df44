{# DuckDB will not drop a table that a foreign key points at, nor drop the key by itself. #}

{% macro enforced_constraint_types() %}
  {% if not rabbet_has_contract() %}{% do return([]) %}{% endif %}
  {% do return(model.columns.values() | map(attribute='constraints') | sum(start=model.constraints) | map(attribute='type') | list) %}
{% endmacro %}

{% macro duckdb_drop_replaced(relation) %}
  {% if relation.is_table and rabbet_has_contract() %}{% do duckdb_release_foreign_keys(relation) %}{% endif %}
  {% if adapter.is_overridden(['drop_indexes_on_relation']) %}{% do drop_indexes_on_relation(relation) %}{% endif %}
  {% do adapter.drop_relation(relation) %}
{% endmacro %}

{# Swaps each table that points at this one for a copy with no constraints. This run must rebuild it afterwards. #}
{% macro duckdb_release_foreign_keys(relation) %}
  {% set children = run_query(
    "select distinct table_name from duckdb_constraints() where constraint_type = 'FOREIGN KEY'"
    ~ ' and lower(table_name) <> lower(referenced_table) and ' ~ duckdb_is_table(relation, 'referenced_table')
  ) %}
  {% for (name,) in children %}
    {% set child = relation.incorporate(path=dict(identifier=name)) %}
    {% if not duckdb_will_be_rebuilt(child) %}
      {% do exceptions.raise_compiler_error(
        '%s cannot be replaced while a foreign key of %s points at it: rebuild both in one run' % (relation, child)
      ) %}
    {% endif %}
    {% set copy = make_intermediate_relation(child) %}
    {% do duckdb_release_foreign_keys(child) %}
    {% do run_query('create or replace table %s as select * from %s' % (copy, child)) %}
    {% do adapter.drop_relation(child) %}
    {% do adapter.rename_relation(copy, child) %}
  {% endfor %}
{% endmacro %}

{% macro duckdb_will_be_rebuilt(relation) %}
  {% for id in selected_resources if id.startswith('model.') %}
    {% set node = graph.nodes[id] %}
    {% if (node.schema | lower, node.alias | lower) == (relation.schema | lower, relation.identifier | lower) %}
      {% set is_refreshed = flags.FULL_REFRESH if node.config.full_refresh is none else node.config.full_refresh %}
      {% do return(node.config.materialized != 'incremental' or is_refreshed) %}
    {% endif %}
  {% endfor %}
  {% do return(false) %}
{% endmacro %}
