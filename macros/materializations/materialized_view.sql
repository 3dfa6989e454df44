{% materialization materialized_view, default %}
  {% set existing = load_cached_relation(this) %}
  {% set relation = this.incorporate(type='materialized_view') %}
  {% if adapter.is_overridden([
    'materialized_view_setup', 'materialized_view_get_build_sql', 'materialized_view_execute_build_sql',
    'materialized_view_execute_no_op', 'materialized_view_teardown', 'get_replace_sql',
  ]) %}
    {% do return(rabbet_build_view_in_parts(relation, existing)) %}
  {% endif %}
  {# dbt drops it with a rebuilt input, so projects count on its SQL being taken anew then. #}
  {% set is_kept = existing and existing.is_materialized_view
                   and not (should_full_refresh() or adapter.outlived_its_input(existing)) %}
  {% set changes = get_materialized_view_configuration_changes(existing, config) if is_kept else none %}
  {% set policy = config.get('on_configuration_change') or 'apply' %}
  {% if changes is not none and policy != 'apply' %}
    {% do return(rabbet_decline_changes(relation, policy)) %}
  {% endif %}

  {% set backup = none %}
  {% do rabbet_begin(relation) %}
  {% if not is_kept %}
    {% if existing %}{% do log('Applying REPLACE to: ' ~ existing) %}{% endif %}
    {% set backup = rabbet_rebuild(relation, sql) %}
  {% elif changes is none %}
    {% call statement('main') %}{{ refresh_materialized_view(relation) }}{% endcall %}
  {% else %}
    {% call statement('main') -%}
      {{ get_alter_materialized_view_as_sql(
        relation, changes, sql, existing, make_backup_relation(relation, existing.type), make_intermediate_relation(relation)
      ) }}
    {%- endcall %}
  {% endif %}
  {% do rabbet_publish(relation, existing, rebuilt=not is_kept) %}
  {% do run_hooks(post_hooks) %}
  {% do return(rabbet_commit(relation, backup)) %}
{% endmaterialization %}

{% macro rabbet_build_view_in_parts(relation, existing) %}
  {% set backup = make_backup_relation(relation, (existing or relation).type) %}
  {% set fresh = make_intermediate_relation(relation) %}
  {% do materialized_view_setup(backup, fresh, pre_hooks) %}
  {% do adapter.lock_relation(relation) %}
  {% set script = materialized_view_get_build_sql(existing, relation, backup, fresh) %}
  {% if script %}
    {% do materialized_view_execute_build_sql(script, existing, relation, post_hooks) %}
  {% else %}
    {% do materialized_view_execute_no_op(relation) %}
  {% endif %}
  {% do materialized_view_teardown(backup, fresh, post_hooks) %}
  {% do return({'relations': [relation]}) %}
{% endmacro %}

{% macro rabbet_decline_changes(relation, policy) %}
  {% set message = 'Configuration changes were identified and `on_configuration_change` was set to `%s` for `%s`'
                   % (policy, relation) %}
  {% do run_hooks(pre_hooks, inside_transaction=false) %}
  {% if policy != 'continue' %}{% do exceptions.raise_fail_fast_error(message) %}{% endif %}
  {% do exceptions.warn(message) %}
  {% do store_raw_result('main', 'skip ' ~ relation, 'skip', -1) %}
  {% do return(rabbet_commit(relation)) %}
{% endmacro %}

{# None if the view is as its config describes it. #}
{% macro get_materialized_view_configuration_changes(existing_relation, new_config) %}
  {% do return(adapter.dispatch('get_materialized_view_configuration_changes', 'dbt')(existing_relation, new_config)) %}
{% endmacro %}
{% macro default__get_materialized_view_configuration_changes(existing_relation, new_config) %}{% do rabbet_unsupported('get_materialized_view_configuration_changes') %}{% endmacro %}

{% macro refresh_materialized_view(relation) %}
  {% do log('Applying REFRESH to: ' ~ relation) %}
  {% do return(adapter.dispatch('refresh_materialized_view', 'dbt')(relation)) %}
{% endmacro %}
{% macro default__refresh_materialized_view(relation) %}refresh materialized view {{ relation }}{% endmacro %}

{# The SQL must leave the rows fresh too. #}
{% macro get_alter_materialized_view_as_sql(
  relation, configuration_changes, sql, existing_relation, backup_relation, intermediate_relation
) %}
  {% set alter = adapter.dispatch('get_alter_materialized_view_as_sql', 'dbt') %}
  {% do log('Applying ALTER to: ' ~ relation) %}
  {% do return(alter(relation, configuration_changes, sql, existing_relation, backup_relation, intermediate_relation)) %}
{% endmacro %}
{% macro default__get_alter_materialized_view_as_sql(relation, changes, sql, existing, backup, intermediate) %}
  {% do return(get_replace_sql(existing, relation, sql)) %}
{% endmacro %}
