{#
  The steps that materializations share. From the first hook that is inside the transaction to the commit, all is one
  transaction, which starts by locking the relation. So a run that dies leaves the relation as it was.

  Where nothing can be rolled back, new rows are built and checked aside first, and the next run clears what is left.
#}

{% macro rabbet_begin(relation) %}
  {% do run_hooks(pre_hooks, inside_transaction=false) %}
  {% do adapter.lock_relation(relation, commits_early=post_hooks | rejectattr('transaction') | list) %}
  {% do rabbet_clear_leftovers(relation) %}
  {% do run_hooks(pre_hooks, inside_transaction=true) %}
{% endmacro %}

{% macro rabbet_clear_leftovers(relation) %}
  {% set leftover = load_cached_relation(make_intermediate_relation(relation)) %}
  {% if leftover %}{% do adapter.begin() %}{% endif %}
  {% do drop_relation_if_exists(leftover) %}
  {% set leftover = load_cached_relation(make_backup_relation(relation, relation.type)) %}
  {% if leftover %}{% do adapter.begin() %}{% do rabbet_drop_backup(leftover, relation) %}{% endif %}
{% endmacro %}

{#
  Builds the relation from a query, in place of whatever has its name.
  Returns the old relation if it was set aside, to be dropped after the commit.
#}
{% macro rabbet_rebuild(relation, select) %}
  {% do return(adapter.dispatch('rabbet_rebuild', 'dbt')(relation, select)) %}
{% endmacro %}
{% macro default__rabbet_rebuild(relation, select) %}
  {# A new view is made under the scratch name too, which is the name that tools expect in `target/run`. #}
  {% if load_cached_relation(relation) or relation.is_view or (relation.is_table and not adapter.capability('transactional_ddl')) %}
    {% do return(rabbet_put_in_place(rabbet_build_aside(relation, select), relation)) %}
  {% endif %}
  {% call statement('main') %}{{ get_create_sql(relation, select) }}{% endcall %}
  {% do return(none) %}
{% endmacro %}

{# For adapters whose `create_view_as` replaces a view in one statement. #}
{% macro rabbet_rebuild_or_replace_view(relation, select) %}
  {% set existing = load_cached_relation(relation) %}
  {% if not relation.is_view or (existing and not existing.is_view) %}
    {% do return(dbt.default__rabbet_rebuild(relation, select)) %}
  {% endif %}
  {% call statement('main') %}{{ get_create_sql(relation, select) }}{% endcall %}
  {% do return(none) %}
{% endmacro %}

{# Builds the relation under a scratch name, and returns that. #}
{% macro rabbet_build_aside(relation, select) %}
  {% set fresh = make_intermediate_relation(relation) %}
  {% if fresh.is_table and not adapter.capability('transactional_ddl') %}{% do adapter.drop_after_node(fresh) %}{% endif %}
  {% call statement('main') %}{{ get_create_sql(fresh, select) }}{% endcall %}
  {% do return(fresh) %}
{% endmacro %}

{# Gives `fresh` the relation's name. Returns the old relation if it was set aside. #}
{% macro rabbet_put_in_place(fresh, relation) %}
  {% do return(adapter.dispatch('rabbet_put_in_place', 'dbt')(fresh, relation)) %}
{% endmacro %}
{% macro default__rabbet_put_in_place(fresh, relation) %}
  {# Asked only now: dropping another relation may have taken this one with it. #}
  {% set existing = load_cached_relation(relation) %}
  {% set backup = make_backup_relation(relation, existing.type) if existing else none %}
  {% if existing %}{% do adapter.rename_relation(existing, backup) %}{% endif %}
  {% do adapter.rename_relation(fresh, relation) %}
  {% do return(backup) %}
{% endmacro %}

{% macro rabbet_publish(relation, existing, rebuilt) %}
  {% do apply_grants(relation, config.get('grants'), should_revoke(existing, rebuilt)) %}
  {% do persist_docs(relation, model) %}
  {% do adapter.dispatch('rabbet_maintain', 'dbt')(relation, existing, rebuilt) %}
{% endmacro %}

{# An adapter's own upkeep of a relation that was just written. A model that is skipped has none. #}
{% macro default__rabbet_maintain(relation, existing, rebuilt) %}{% endmacro %}

{# The old relation goes in the transaction, so that what depended on it moves with the same commit. #}
{% macro rabbet_commit(relation, backup=none) %}
  {% if backup and not adapter.capability('transactional_ddl') %}{% do adapter.commit() %}{% endif %}
  {% if backup %}{% do rabbet_drop_backup(backup, relation) %}{% endif %}
  {% if rabbet_witness %}{% do rabbet_witness.committing() %}{% endif %}
  {% do adapter.commit() %}
  {% do run_hooks(post_hooks, inside_transaction=false) %}
  {% do return({'relations': [relation]}) %}
{% endmacro %}

{% macro rabbet_drop_backup(backup, relation) %}
  {% do return(adapter.dispatch('rabbet_drop_backup', 'dbt')(backup, relation)) %}
{% endmacro %}
{% macro default__rabbet_drop_backup(backup, relation) %}{% do adapter.drop_relation(backup) %}{% endmacro %}

{# Records that the node's work was left out, and why. #}
{% macro rabbet_record_skip(reason, message) %}
  {% do store_result('main', response={'_message': message, 'code': 'SKIPPED', 'rows_affected': 0, 'skip_reason': reason}) %}
{% endmacro %}
