{# A snapshot keeps history, so it is never rebuilt, whatever --full-refresh says. #}
{% materialization snapshot, default %}
  {% set existing = load_cached_relation(this) %}
  {% set relation = existing or this.incorporate(type='table') %}
  {% if adapter.is_overridden(['get_or_create_relation']) %}
    {% set exists, relation = get_or_create_relation(model.database, model.schema, model.alias, 'table') %}
    {% set existing = relation if exists else none %}
  {% endif %}
  {% if not relation.is_table %}{% do exceptions.relation_wrong_type(relation, 'table') %}{% endif %}

  {% do rabbet_begin(relation) %}
  {% if config.get('sql_header') %}{% do adapter.run_sql_header(config.get('sql_header')) %}{% endif %}
  {% set describe = strategy_dispatch(config.get('strategy')) %}
  {% set strategy = describe(model, 'snapshotted_data', 'source_data', model.config, existing is not none) %}
  {% if existing %}
    {% do rabbet_update_snapshot(relation, sql, strategy) %}
    {% do rabbet_witness_count() %}
  {% else %}
    {% set first_rows = build_snapshot_table(strategy, sql) %}
    {% do rabbet_check_time_types(first_rows) %}
    {% set guarded = rabbet_guarded_first_rows(strategy, first_rows) %}
    {% if not (guarded and rabbet_run_guarded(create_table_as(false, relation, guarded))) %}
      {% call statement('main') %}{{ create_table_as(false, relation, first_rows) }}{% endcall %}
      {% do rabbet_check_first_snapshot(strategy, relation) %}
    {% endif %}
    {% do create_indexes(relation) %}
  {% endif %}
  {% do rabbet_publish(relation, existing, rebuilt=false) %}
  {% do run_hooks(post_hooks) %}
  {% do return(rabbet_commit(relation)) %}
{% endmaterialization %}

{% macro rabbet_update_snapshot(relation, select, strategy) %}
  {% do adapter.assert_valid_snapshot_target_given_strategy(relation, rabbet_snapshot_columns(), strategy) %}
  {% set staged = build_snapshot_staging_table(strategy, select, relation) %}
  {% do rabbet_check_time_types('select * from ' ~ staged) %}
  {% do adapter.expand_target_column_types(staged, relation) %}

  {% set helpers = ['dbt_change_type'] + rabbet_snapshot_key_aliases(strategy.unique_key) %}
  {% set names = [] %}
  {% for column in rabbet_written_columns(staged) if column.name | lower not in helpers %}
    {% do names.append(column.quoted) %}
  {% endfor %}
  {% set added = adapter.get_missing_columns(staged, relation) | selectattr('quoted', 'in', names) | list %}
  {% if added %}{% do create_columns(relation, added) %}{% endif %}

  {% set guard = rabbet_snapshot_guard(strategy) %}
  {% set guarded = '(select * from %s where %s)' % (staged, guard) if guard %}
  {% if flags.EMPTY %}
    {% do store_raw_result('main', 'OK', 'OK', 0) %}
  {% elif not (guarded and rabbet_run_guarded(snapshot_merge_sql(relation, guarded, names))) %}
    {% if guarded %}{% do rabbet_check_snapshot_changes(strategy, staged, relation) %}{% endif %}
    {% call statement('main') %}{{ snapshot_merge_sql(relation, staged, names) }}{% endcall %}
  {% endif %}
  {% do post_snapshot(staged) %}
  {% do adapter.unstage(staged) %}
{% endmacro %}

{# The built-in check only warns, so it is worth its two queries only where the project has made it do more. #}
{% macro rabbet_check_time_types(select) %}
  {% set checks = ['check_time_data_types', 'get_snapshot_get_time_data_type', 'get_updated_at_column_data_type'] %}
  {% if adapter.is_overridden(checks) %}{% do check_time_data_types(select) %}{% endif %}
{% endmacro %}

{% macro post_snapshot(staging_relation) %}
  {% do return(adapter.dispatch('post_snapshot', 'dbt')(staging_relation)) %}
{% endmacro %}
{% macro default__post_snapshot(staging_relation) %}{% endmacro %}

{% macro get_snapshot_table_column_names() %}
  {% set names = ['dbt_valid_to', 'dbt_valid_from', 'dbt_scd_id', 'dbt_updated_at', 'dbt_is_deleted'] %}
  {% do return(dict(zip(names, names))) %}
{% endmacro %}

{% macro rabbet_snapshot_columns() %}
  {% do return(config.get('snapshot_table_column_names') or get_snapshot_table_column_names()) %}
{% endmacro %}
