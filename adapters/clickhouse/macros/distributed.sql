{#
  A distributed model is a table on each shard, and a `Distributed` table over those that has the model's name.
  Each of its scratch tables is such a pair too.
#}

{% materialization distributed_table, adapter='clickhouse' %}
  {% do clickhouse_prepare_shards() %}
  {% do return(dbt.materialization_table_default()) %}
{% endmaterialization %}

{% materialization distributed_incremental, adapter='clickhouse' %}
  {% set strategy = config.get('incremental_strategy') or 'default' %}
  {% if strategy not in ['default', 'legacy', 'append', 'delete+insert', 'delete_insert', 'insert_overwrite'] %}
    {% do rabbet_unsupported('the `%s` strategy in a distributed model' % strategy) %}
  {% endif %}
  {% do clickhouse_prepare_shards() %}
  {% set local = load_cached_relation(clickhouse_local(this)) %}
  {% if is_incremental() and not local %}
    {% do exceptions.raise_compiler_error(
      '%s has no table %s on the shards, so it was not built as a distributed model. Run it once with --full-refresh.'
      % (this, clickhouse_local(this))
    ) %}
  {% elif local and not load_cached_relation(this) and not should_full_refresh() %}
    {% do run_query(clickhouse_distributed_sql(this, config.get('sharding_key'))) %}
    {% do adapter.cache_added(this.incorporate(type='table')) %}
  {% endif %}
  {% do return(dbt.materialization_incremental_default()) %}
{% endmaterialization %}

{% macro is_incremental() %}
  {% set builds_on_itself = execute and model.config.materialized in ['incremental', 'distributed_incremental'] %}
  {% set existing = load_cached_relation(this) if builds_on_itself and not should_full_refresh() else none %}
  {% do return(existing is not none and existing.is_table) %}
{% endmacro %}

{# Whether it is a distributed model's own table, or a scratch table that is named after that. #}
{% macro clickhouse_is_distributed(relation) %}
  {% if config is not defined or config.get('materialized') not in ['distributed_table', 'distributed_incremental'] %}
    {% do return(false) %}
  {% endif %}
  {% set is_named_so = relation.identifier == this.identifier or relation.identifier.startswith(this.identifier ~ '__dbt_') %}
  {% do return(relation.schema == this.schema and is_named_so) %}
{% endmacro %}

{# The table that stores a relation's rows. #}
{% macro clickhouse_local(relation) %}
  {% if not clickhouse_is_distributed(relation) %}{% do return(relation) %}{% endif %}
  {% set name = this.identifier ~ adapter.get_clickhouse_local_suffix() ~ relation.identifier[this.identifier | length:] %}
  {% do return(relation.incorporate(type='table', path=dict(schema=adapter.get_clickhouse_local_db_prefix() ~ this.schema, identifier=name))) %}
{% endmacro %}

{% macro clickhouse_prepare_shards() %}
  {% set obstacle =
    'needs a `cluster` in the profile, and `on cluster` left on' if not on_cluster_clause()
    else 'needs a `local_suffix` or a `local_db_prefix` in the profile' if not (target.local_suffix or target.local_db_prefix)
    else 'needs the setting `insert_distributed_sync` at 1, or its rows would arrive after the run'
      if not run_query("select toUInt8(getSetting('insert_distributed_sync'))")[0][0] %}
  {% if obstacle %}{% do exceptions.raise_compiler_error('a distributed model ' ~ obstacle) %}{% endif %}
  {% if target.local_db_prefix %}{% do adapter.create_schema(clickhouse_local(this)) %}{% endif %}
{% endmacro %}

{% macro clickhouse_distributed_sql(relation, sharding_key=none) -%}
  {% set local = clickhouse_local(relation) -%}
create or replace table {{ relation }}{{ on_cluster_clause(relation) }} as {{ local }}
engine = Distributed({{ rabbet_literal(target.cluster) }}, {{ rabbet_literal(local.schema) }}, {{ rabbet_literal(local.identifier) }}, {{ (sharding_key or '') | trim or 'rand()' }})
{%- endmacro %}

{# Makes a scratch table by SQL that creates its local table. #}
{% macro clickhouse_make_scratch(relation, creation, sharding_key=none) %}
  {% do adapter.stage(creation, clickhouse_local(relation)) %}
  {% if clickhouse_is_distributed(relation) %}{% do adapter.stage(clickhouse_distributed_sql(relation, sharding_key), relation) %}{% endif %}
{% endmacro %}

{# dbt-clickhouse empties the shards and then fills them. Here the old rows stay until the new ones are whole. #}
{% macro clickhouse_rebuild_distributed(relation, select) %}
  {% set fresh, local = make_temp_relation(relation), clickhouse_local(relation) %}
  {% if config.get('sql_header') %}{% do adapter.run_sql_header(config.get('sql_header')) %}{% endif %}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(select) %}{% endif %}
  {% do clickhouse_make_scratch(fresh, clickhouse_empty_table_sql(clickhouse_local(fresh), select), config.get('sharding_key')) %}
  {% call statement('main') %}{{ clickhouse_fill_sql(fresh, select) }}{% endcall %}
  {% do adapter.drop_relation(fresh) %}
  {% set backup, existing = rabbet_put_in_place(clickhouse_local(fresh), local), load_cached_relation(relation) %}
  {% if existing and not existing.is_table %}{% do adapter.drop_relation(existing) %}{% endif %}
  {% do run_query(clickhouse_distributed_sql(relation, config.get('sharding_key'))) %}
  {% do return(backup) %}
{% endmacro %}
