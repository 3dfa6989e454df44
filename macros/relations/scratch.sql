{# The names under which a relation is built, staged and set aside. #}

{% macro make_intermediate_relation(base_relation, suffix='__dbt_tmp') %}
  {% do return(adapter.dispatch('make_intermediate_relation', 'dbt')(base_relation, suffix)) %}
{% endmacro %}
{% macro default__make_intermediate_relation(base_relation, suffix='__dbt_tmp') %}
  {% do return(rabbet_with_suffix(base_relation, suffix)) %}
{% endmacro %}

{% macro make_backup_relation(base_relation, backup_relation_type, suffix='__dbt_backup') %}
  {% do return(adapter.dispatch('make_backup_relation', 'dbt')(base_relation, backup_relation_type, suffix)) %}
{% endmacro %}
{% macro default__make_backup_relation(base_relation, backup_relation_type, suffix='__dbt_backup') %}
  {% do return(rabbet_with_suffix(base_relation, suffix).incorporate(type=backup_relation_type)) %}
{% endmacro %}

{% macro make_temp_relation(base_relation, suffix='__dbt_tmp') %}
  {% set batch = model.batch if model is defined and model and suffix == '__dbt_tmp' %}
  {% set suffix = suffix ~ '_' ~ batch.id if batch else suffix %}
  {% do return(adapter.dispatch('make_temp_relation', 'dbt')(base_relation, suffix)) %}
{% endmacro %}
{# A temporary table belongs to its connection, and is named with no schema. A real one lies beside its target. #}
{% macro default__make_temp_relation(base_relation, suffix) %}
  {% set unique = rabbet_with_stamp(base_relation, suffix) %}
  {% if adapter.capability('stages_in_schema') %}{% do return(unique.incorporate(type='table')) %}{% endif %}
  {% do return(unique.incorporate(path=dict(database=none, schema=none))) %}
{% endmacro %}

{% macro rabbet_with_suffix(relation, suffix) %}
  {% set name = adapter.fit_name(relation.identifier, suffix) if execute else relation.identifier %}
  {% do return(relation.incorporate(path=dict(identifier=name))) %}
{% endmacro %}

{# The time keeps the name apart from another run's. #}
{% macro rabbet_with_stamp(relation, suffix) %}
  {% do return(rabbet_with_suffix(relation, suffix ~ modules.datetime.datetime.now().strftime('%H%M%S%f'))) %}
{% endmacro %}
