{#
  `skip_merge_on_empty_source`. A skip must never change the rows that a run would have left, so it needs a strategy
  that the adapter vouches for, and that the project has not replaced.
#}

{# For a project's own materialization. Only the built-in one can change the columns and still leave the batch out. #}
{% macro should_skip_merge_on_empty_source(compiled_code=none) %}
  {% set probe = rabbet_empty_source_probe(sql if compiled_code is none else compiled_code) if execute else none %}
  {% set is_plain = config.get('on_schema_change') not in ['fail', 'append_new_columns', 'sync_all_columns'] %}
  {% do return(probe is not none and is_plain and not rabbet_gives_row(probe)) %}
{% endmacro %}

{% macro source_has_rows(compiled_code) %}
  {% do return(not execute or rabbet_gives_row(adapter.probe_sql(compiled_code))) %}
{% endmacro %}

{#
  False if the batch can be left out, and true if it must be applied. None if only the staged rows can tell: their
  columns matter, a probe would be billed, or the SELECT cannot be tried without the risk that it changes something.
#}
{% macro rabbet_probe_source(select, on_schema_change) %}
  {% set probe = rabbet_empty_source_probe(select) %}
  {% if probe is none %}{% do return(true) %}{% endif %}
  {% if on_schema_change != 'ignore' or adapter.capability('bills_queries') %}{% do return(none) %}{% endif %}
  {% do rabbet_run_probe_header() %}
  {% do return(adapter.probe(rabbet_probe_sql(probe))) %}
{% endmacro %}

{# None unless the model asks for the skip, and an empty batch is sure to change nothing. #}
{% macro rabbet_empty_source_probe(select) %}
  {% set flag = config.get('skip_merge_on_empty_source') %}
  {% if flag is none or flag is false %}{% do return(none) %}{% endif %}
  {% if flag is not true %}
    {% do exceptions.raise_compiler_error('`skip_merge_on_empty_source` must be true or false, not ' ~ tojson(flag)) %}
  {% endif %}

  {# Asked of the warehouse and not of `is_incremental()`, which a project may replace. #}
  {% set existing = load_cached_relation(this) %}
  {% set strategy = config.get('incremental_strategy') or 'default' %}
  {% if not (existing and existing.is_table) or should_full_refresh() or not rabbet_is_built_in(strategy) %}
    {% do return(none) %}
  {% endif %}
  {% set named = rabbet_strategy_macros(strategy) %}
  {% if strategy == 'default' %}{% set strategy = rabbet_default_strategy(config.get('unique_key')) %}{% endif %}
  {% if adapter.is_overridden(named + rabbet_strategy_macros(strategy)) %}{% do return(none) %}{% endif %}
  {% do return(adapter.probe_sql(select, strategy)) %}
{% endmacro %}

{% macro rabbet_gives_row(probe) %}
  {% do rabbet_run_probe_header() %}
  {% set found = adapter.probe(rabbet_probe_sql(probe)) %}
  {% do return(adapter.dispatch('rabbet_probe_in_transaction', 'dbt')(rabbet_probe_sql(probe)) if found is none else found) %}
{% endmacro %}
{% macro default__rabbet_probe_in_transaction(probe) %}{% do return(run_query(probe) | length > 0) %}{% endmacro %}

{% macro rabbet_run_probe_header() %}
  {% set header = rabbet_sql_header() %}
  {% if header %}{% do adapter.run_sql_header(header) %}{% endif %}
{% endmacro %}

{# The probe under the settings that the model's own statement has. #}
{% macro rabbet_probe_sql(probe) %}{% do return(adapter.dispatch('rabbet_probe_sql', 'dbt')(probe)) %}{% endmacro %}
{% macro default__rabbet_probe_sql(probe) %}{% do return(probe) %}{% endmacro %}

{# Every macro that a strategy's SQL can pass through. #}
{% macro rabbet_strategy_macros(strategy) %}
  {% set through = {
    'append': ['get_insert_into_sql'],
    'delete+insert': ['get_delete_insert_merge_sql'],
    'delete_insert': ['get_delete_insert_merge_sql'],
    'merge': ['get_merge_sql'],
    'insert_overwrite': ['get_insert_overwrite_merge_sql', 'insert_overwrite_get_sql'],
    'microbatch': ['get_incremental_merge_sql', 'get_merge_sql', 'get_insert_overwrite_merge_sql'],
  } %}
  {% do return(['get_incremental_%s_sql' % strategy.replace('+', '_')] + through.get(strategy, [])) %}
{% endmacro %}
