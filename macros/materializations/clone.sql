{# Points this target at another's relation: a copy where the warehouse can clone, else a view. #}
{% materialization clone, default %}
  {% set existing = load_cached_relation(this) %}
  {% if not defer_relation %}
    {% do log('No relation found in state manifest for ' ~ model.unique_id, info=true) %}
    {% do return({'relations': []}) %}
  {% elif existing and not flags.FULL_REFRESH %}
    {% do log('Relation ' ~ existing ~ ' already exists', info=true) %}
    {% do return({'relations': []}) %}
  {% endif %}

  {% set original = load_cached_relation(defer_relation) %}
  {% if original and existing and original.render() == existing.render() %}
    {# Replacing it with a view on itself would lose its rows. #}
    {% do log('It is its own original, so skipping clone for relation ' ~ existing, info=true) %}
    {% do return({'relations': []}) %}
  {% elif not (original and original.is_table and can_clone_table()) %}
    {% do return(context.get('materialization_view_' ~ adapter.type(), materialization_view_default)()) %}
  {% endif %}

  {% set relation = this.incorporate(type='table') %}
  {% if existing and not existing.is_table %}{% do adapter.drop_relation(existing) %}{% endif %}
  {% call statement('main') %}{{ create_or_replace_clone(relation, defer_relation) }}{% endcall %}
  {% do rabbet_publish(relation, existing, rebuilt=true) %}
  {% do adapter.commit() %}
  {% do return({'relations': [relation]}) %}
{% endmaterialization %}

{% macro can_clone_table() %}{% do return(adapter.dispatch('can_clone_table', 'dbt')()) %}{% endmacro %}
{% macro default__can_clone_table() %}{% do return(false) %}{% endmacro %}

{% macro create_or_replace_clone(this_relation, defer_relation) %}
  {% do return(adapter.dispatch('create_or_replace_clone', 'dbt')(this_relation, defer_relation)) %}
{% endmacro %}
{% macro default__create_or_replace_clone(this_relation, defer_relation) -%}
  create or replace table {{ this_relation }} clone {{ defer_relation }}
{%- endmacro %}

{#
  Under `--defer` and `--skip-unchanged`: gives the node the rows of `origin`, by a clone or else by a copy.
  Unless that is the node's whole work, its own materialization follows, and runs its hooks.
#}
{% macro rabbet_reuse(origin, is_copied, is_whole_work) %}
  {% set existing, relation, backup = load_cached_relation(this), this.incorporate(type='table'), none %}
  {% do adapter.lock_relation(relation) %}
  {% if is_whole_work %}{% do rabbet_begin(relation) %}{% else %}{% do rabbet_clear_leftovers(relation) %}{% endif %}
  {% set select = 'select * from ' ~ origin %}
  {% if is_copied %}
    {# The witness reads the table inside a transaction, which only a statement begins. #}
    {% do adapter.begin() %}
    {% do run_query('select 1') if adapter.capability('transactional_ddl') %}
  {% elif can_clone_table() %}
    {% if existing and not existing.is_table %}{% do adapter.drop_relation(existing) %}{% endif %}
    {% call statement('main') %}{{ create_or_replace_clone(relation, origin) }}{% endcall %}
  {% elif config.get('materialized') == 'incremental' %}
    {% set strategy = config.get('incremental_strategy') or 'default' %}
    {% set backup = adapter.dispatch('rabbet_first_build', 'dbt')(relation, select, strategy) %}
  {% else %}
    {% set backup = rabbet_rebuild(relation, select) %}
    {% do create_indexes(relation) %}
  {% endif %}
  {% if not is_whole_work %}
    {% if backup %}{% do rabbet_drop_backup(backup, relation) %}{% endif %}
    {% do adapter.commit() %}
    {% do return({'relations': [relation]}) %}
  {% endif %}
  {% do run_hooks(post_hooks) %}
  {% do rabbet_publish(relation, existing, rebuilt=true) %}
  {% do return(rabbet_commit(relation, backup)) %}
{% endmacro %}
