{% materialization incremental, default, supported_languages=['sql', 'python'] %}
  {% set existing = load_cached_relation(this) %}
  {% set relation = this.incorporate(type='table') %}
  {% set strategy = config.get('incremental_strategy') or 'default' %}
  {% set strategy_sql = adapter.get_incremental_strategy_macro(context, strategy) %}
  {% set rebuilt = existing is none or not existing.is_table or should_full_refresh() %}
  {% set backup = none %}

  {% do rabbet_begin(relation) %}
  {% if rebuilt and model.language == 'python' and strategy != 'auto' %}
    {% set backup = rabbet_rebuild_from_python(relation) %}
    {% do create_indexes(relation) %}
    {% do adapter.prepare_for_batches(relation, strategy, config.get('unique_key'), rabbet_predicates()) %}
    {% do rabbet_publish(relation, existing, rebuilt) %}
  {% elif rebuilt %}
    {% if strategy == 'microbatch' %}{% do rabbet_rehearse_microbatch(relation, sql, strategy_sql) %}{% endif %}
    {% set backup = adapter.dispatch('rabbet_first_build', 'dbt')(relation, rabbet_model_select(relation), strategy) %}
    {% do rabbet_witness_batch(relation, relation, strategy) %}
    {% do rabbet_publish(relation, existing, rebuilt) %}
  {% elif rabbet_apply_batch(relation, rabbet_model_select(relation), strategy, strategy_sql) %}
    {% if strategy in ['default', 'merge', 'append', 'delete+insert', 'auto'] %}{% do rabbet_witness_count() %}{% endif %}
    {% do rabbet_publish(relation, existing, rebuilt) %}
  {% else %}
    {% do rabbet_record_skip('empty_source', 'skipped: the source is empty') %}
    {% do apply_grants(relation, config.get('grants'), should_revoke(existing, rebuilt)) %}
  {% endif %}
  {% do run_hooks(post_hooks) %}
  {% do return(rabbet_commit(relation, backup)) %}
{% endmaterialization %}

{# Where a failed check could not undo the rebuild, the key is checked before the new table takes the name. #}
{% macro default__rabbet_first_build(relation, select, strategy) %}
  {% set key = config.get('unique_key') %}
  {% if strategy == 'auto' and key and not adapter.capability('transactional_ddl') %}
    {% set fresh = rabbet_build_aside(relation, select) %}
    {% do adapter.prepare_for_batches(fresh, strategy, key, rabbet_predicates()) %}
    {% set backup = rabbet_put_in_place(fresh, relation) %}
    {% do create_indexes(relation) %}
  {% else %}
    {% set backup = rabbet_rebuild(relation, select) %}
    {% do create_indexes(relation) %}
    {% do adapter.prepare_for_batches(relation, strategy, key, rabbet_predicates()) %}
  {% endif %}
  {% do return(backup) %}
{% endmacro %}

{% macro is_incremental() %}
  {% if not execute or model.config.materialized != 'incremental' or should_full_refresh() %}
    {% do return(false) %}
  {% endif %}
  {% set existing = adapter.get_relation(this.database, this.schema, this.identifier) %}
  {% do return(existing is not none and existing.is_table) %}
{% endmacro %}

{#
  The SELECT runs once: into a temporary table, or inside the strategy's own statement where the adapter chooses that.
  The key is checked before anything changes.
  Gives false if the batch was left out for having no rows.
#}
{% macro rabbet_apply_batch(relation, select, strategy, strategy_sql) %}
  {% set mode = incremental_validate_on_schema_change(config.get('on_schema_change')) %}
  {% set has_rows = rabbet_probe_source(select, mode) %}
  {% if has_rows is false %}{% do return(false) %}{% endif %}

  {% do adapter.dispatch('rabbet_mend_table', 'dbt')(relation) %}
  {% set is_read_once = has_rows and rabbet_is_plain_strategy(strategy) and not flags.EMPTY %}
  {% set columns = adapter.dispatch('rabbet_fits_unstaged', 'dbt')(relation, select, strategy) if is_read_once and mode == 'ignore' %}
  {% if columns and rabbet_apply_guarded(relation, '(\n%s\n)' % select, columns, strategy, strategy_sql) %}{% do return(true) %}{% endif %}

  {% set stage, key = adapter.dispatch('rabbet_stage_batch', 'dbt'), config.get('unique_key') %}
  {# If the query was tried unstaged, only a null in its key can have stopped it. #}
  {% set has_null_key = true if columns else false %}
  {% set staged = stage(relation, select, strategy, is_read_once) %}
  {% if strategy != 'append' and rabbet_is_built_in(strategy) %}{% do adapter.check_key(key, staged) %}{% endif %}
  {% do rabbet_refuse_former_snapshot(relation, staged) %}
  {% do adapter.dispatch('rabbet_ready_table', 'dbt')(relation, staged, strategy, key) %}

  {% if mode not in ['ignore', 'fail'] and not adapter.capability('transactional_ddl') %}
    {% do adapter.check_batch(staged, strategy, key, rabbet_predicates()) %}
  {% endif %}
  {% if not rabbet_has_contract() %}
    {% do adapter.expand_target_column_types(staged, relation) %}
  {% elif mode != 'fail' %}
    {% do rabbet_fit_columns_to_contract(staged, relation) %}
  {% endif %}
  {# A dry run drops no column and applies no batch: an empty one can still delete rows, or overwrite a total. #}
  {% set mode = 'append_new_columns' if flags.EMPTY and mode == 'sync_all_columns' else mode %}
  {% set columns = process_schema_changes(mode, staged, relation) or rabbet_written_columns(relation) %}
  {% do rabbet_check_column_list(columns) %}

  {% set has_rows = has_rows or adapter.dispatch('rabbet_has_staged_rows', 'dbt')(staged) %}
  {% if has_rows and flags.EMPTY %}
    {% do store_raw_result('main', 'OK', 'OK', 0) %}
  {% elif has_rows %}
    {% do adapter.dispatch('rabbet_before_batch', 'dbt')(relation) %}
    {% set is_guarded = not has_null_key and rabbet_null_key_guard(strategy) %}
    {% if not (is_guarded and rabbet_apply_guarded(relation, staged, columns, strategy, strategy_sql)) %}
      {% if is_guarded and staged.is_view %}
        {% do adapter.unstage(staged) %}
        {% set staged = stage(relation, select, strategy, false) %}
      {% endif %}
      {% set upsert = strategy_sql(rabbet_batch(relation, staged, columns)) %}
      {% call statement('main') %}{{ upsert }}{% endcall %}
    {% endif %}
    {% do rabbet_witness_batch(relation, staged, strategy) %}
  {% endif %}
  {% do adapter.unstage(staged) %}
  {% do return(has_rows) %}
{% endmacro %}

{# Gives the staged relation. That may be a view, if only the strategy's own statement will read it. #}
{% macro default__rabbet_stage_batch(relation, select, strategy, is_read_once) %}
  {% set staged = make_temp_relation(relation) %}
  {% do adapter.stage(get_create_table_as_sql(true, staged, select), staged, relation) %}
  {% do return(staged) %}
{% endmacro %}

{# The columns to write, if the strategy can read the query itself and each of its values fits. Otherwise none. #}
{% macro default__rabbet_fits_unstaged(relation, select, strategy) %}{% do return(none) %}{% endmacro %}

{% macro default__rabbet_has_staged_rows(staged) %}
  {% do return(run_query('select 1 from %s limit 1' % (staged,)) | length > 0) %}
{% endmacro %}

{# The adapter writes a batch's list of columns itself, so a project's own must come to the same. #}
{% macro rabbet_check_column_list(columns) %}
  {% if not adapter.is_overridden(['get_quoted_csv']) %}{% do return(none) %}{% endif %}
  {% set names = get_list_of_column_names(columns) %}
  {% if get_quoted_csv(names).split() | join != dbt.get_quoted_csv(names).split() | join %}
    {% do exceptions.raise_compiler_error(
      "the project's `get_quoted_csv` writes another list of columns than dbt's, which is not supported in an "
      ~ 'incremental model. Rename the macro, or give the model a strategy of your own.'
    ) if rabbet_is_built_in(config.get('incremental_strategy') or 'default') %}
  {% endif %}
{% endmacro %}

{# A batch would overwrite the versions that a snapshot of the same name has kept. #}
{% macro rabbet_refuse_former_snapshot(relation, staged) %}
  {% set lacking = get_list_of_column_names(adapter.get_missing_columns(relation, staged)) | map('lower') | list %}
  {% if 'dbt_scd_id' in lacking and 'dbt_valid_to' in lacking %}
    {% do exceptions.raise_compiler_error(
      '%s was built by a snapshot, so its rows cannot be made again, and this model would change them. ' % (relation,)
      ~ 'Give the model another name; to give the rows up, use --full-refresh.'
    ) %}
  {% endif %}
{% endmacro %}

{#
  Plans a batch of no rows, and throws the plan away. A key that later batches would refuse then fails the first one,
  before it replaces the table with one window's rows. A project's own strategy may do more than plan, so is left alone.
#}
{% macro rabbet_rehearse_microbatch(relation, select, strategy_sql) %}
  {% if adapter.is_overridden(rabbet_strategy_macros('microbatch')) %}{% do return(none) %}{% endif %}
  {% set empty = make_temp_relation(relation) %}
  {% if config.get('sql_header') %}{% do adapter.run_sql_header(config.get('sql_header')) %}{% endif %}
  {% do adapter.stage(get_create_table_as_sql(true, empty, get_empty_subquery_sql(select)), empty) %}
  {% do adapter.check_key(config.get('unique_key'), empty) %}
  {% do strategy_sql(rabbet_batch(empty, empty, adapter.get_exact_columns(empty))) %}
  {% do adapter.unstage(empty) %}
{% endmacro %}

{# What a strategy's macro is given. #}
{% macro rabbet_batch(relation, staged, columns) %}
  {% do return({
    'target_relation': relation,
    'temp_relation': staged,
    'unique_key': config.get('unique_key'),
    'dest_columns': columns,
    'incremental_predicates': rabbet_predicates(),
  }) %}
{% endmacro %}

{# Takes from the table whatever would refuse or change rows that belong in it. #}
{% macro default__rabbet_ready_table(relation, staged, strategy, key) %}
  {% for index in adapter.get_stale_key_indexes(relation, strategy, key, rabbet_predicates()) %}
    {% do run_query(get_drop_index_sql(relation, index)) %}
  {% endfor %}
{% endmacro %}

{# Where there is no rollback: finishes what a dead run left undone, before the model's query can read the table. #}
{% macro default__rabbet_mend_table(relation) %}{% endmacro %}

{# An adapter's own changes to a table that is about to get rows. A model that is skipped has none. #}
{% macro default__rabbet_before_batch(relation) %}{% endmacro %}

{% macro rabbet_predicates() %}
  {% set predicates = config.get('predicates') or config.get('incremental_predicates') or none %}
  {% do return([predicates] if predicates is string else predicates) %}
{% endmacro %}

{% macro rabbet_is_built_in(strategy) %}
  {% do return(strategy == 'default' or strategy in adapter.valid_incremental_strategies()) %}
{% endmacro %}

{# Whether the strategy's SQL is all the adapter's own, and needs no look at the rows first. #}
{% macro rabbet_is_plain_strategy(strategy) %}
  {% set named = rabbet_default_strategy(config.get('unique_key')) if strategy == 'default' else strategy %}
  {# dbt, too, gives a project's `get_insert_overwrite_merge_sql` a query in place of a table. #}
  {% set macros = (rabbet_strategy_macros(strategy) + rabbet_strategy_macros(named)) | reject('eq', 'get_insert_overwrite_merge_sql') | list %}
  {% set can_guard = adapter.capability('bills_queries') or rabbet_fail_if('false') is not none %}
  {% do return(can_guard and strategy != 'auto' and rabbet_is_built_in(strategy) and not adapter.is_overridden(macros)) %}
{% endmacro %}
