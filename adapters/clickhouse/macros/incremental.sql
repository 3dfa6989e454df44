{# The strategies that need more than the adapter's plan: a second table, or a look at the first. #}

{% macro clickhouse__rabbet_default_strategy(unique_key) %}
  {% do return('append' if not unique_key else 'delete+insert' if target.use_lw_deletes else 'legacy') %}
{% endmacro %}

{% macro clickhouse__rabbet_ready_table(relation, staged, strategy, key) %}
  {# Any other replacing table is the project's own choice, and stays. #}
  {% set wanted = clickhouse_replacing_key() %}
  {% for index in adapter.get_indexes(relation) if index.unique and (wanted or index.name == 'rabbet_key') %}
    {% if not rabbet_is_keyed_by(relation, wanted) %}{% do rabbet_remake_table(relation) %}{% endif %}
  {% endfor %}
  {% if not rabbet_has_contract() %}
    {% set keeps_lacking = config.get('keep_nulls') and config.get('on_schema_change') == 'append_new_columns' %}
    {% set lacking = adapter.get_missing_columns(relation, staged) if keeps_lacking else [] %}
    {% do clickhouse_admit_nulls(relation, staged, get_list_of_column_names(lacking)) %}
  {% endif %}
{% endmacro %}

{% macro clickhouse__get_incremental_append_sql(arg_dict) %}
  {% do return(clickhouse_in_place_sql(arg_dict, dbt.default__get_incremental_append_sql(arg_dict))) %}
{% endmacro %}

{% macro clickhouse__get_incremental_delete_insert_sql(arg_dict) %}
  {% set table, sql = arg_dict.target_relation, dbt.default__get_incremental_delete_insert_sql(arg_dict) %}
  {% if clickhouse_is_distributed(table) %}
    {% set sql = sql.replace('delete from %s' % (table,), 'delete from %s%s' % (clickhouse_local(table), on_cluster_clause(table)), 1) %}
  {% endif %}
  {% do return(clickhouse_in_place_sql(arg_dict, sql)) %}
{% endmacro %}

{% macro get_incremental_replacing_merge_tree_sql(arg_dict) %}
  {% do return((get_incremental_append_sql if clickhouse_has_version_column() else get_incremental_auto_sql)(arg_dict)) %}
{% endmacro %}

{# Values that a row keeps exist only in the table. So if that has to delete, it is rewritten in one step. #}
{% macro clickhouse__get_incremental_auto_sql(arg_dict) %}
  {% set whole = rabbet_with_whole_rows(arg_dict) %}
  {% set replaces = clickhouse_replacing_key() and adapter.get_indexes(whole.target_relation) | selectattr('arbitrates') | list %}
  {% set is_whole = whole.temp_relation == arg_dict.temp_relation %}
  {% if is_whole and replaces and target.use_lw_deletes %}
    {% do adapter.check_batch(whole.temp_relation, 'auto', whole.unique_key) %}
    {% do return(get_incremental_delete_insert_sql(whole)) %}
  {% elif is_whole or replaces %}
    {% do return(clickhouse_in_place_sql(whole, dbt.default__get_incremental_auto_sql(whole))) %}
  {% endif %}
  {% set names = rabbet_key_names(whole.unique_key) %}
  {% set key = [] %}
  {% for name in names %}{% do key.append('[%s]' % adapter.quote(name)) %}{% endfor %}
  {% do return(clickhouse_rewrite_sql(whole, key)) %}
{% endmacro %}

{% macro get_incremental_legacy_sql(arg_dict) %}
  {% if config.get('inserts_only') or not arg_dict.unique_key %}{% do return(get_incremental_append_sql(arg_dict)) %}{% endif %}
  {# Nulls are equal inside arrays. #}
  {% set key = [] %}
  {% for part in adapter.nullable_key('delete+insert', arg_dict.unique_key, arg_dict.target_relation, arg_dict.temp_relation) %}
    {% do key.append('[%s]' % part.sql) %}
  {% endfor %}
  {% do return(clickhouse_rewrite_sql(arg_dict, key or rabbet_as_list(arg_dict.unique_key), follows_config=true)) %}
{% endmacro %}

{# Copies the rows that the batch does not replace, adds the batch, and exchanges the tables. #}
{% macro clickhouse_rewrite_sql(batch, key, follows_config=false) -%}
  {% set table, next = batch.target_relation, clickhouse_table_to_copy_into(batch.target_relation, follows_config) -%}
  {% set held = adapter.get_exact_columns(table) | map(attribute='quoted') | join(', ') -%}
  {% set matches = ['({0}) global in (select {0} from {1})'.format(key | join(', '), batch.temp_relation)] + (batch.incremental_predicates or []) -%}
insert into {{ next }} ({{ held }})
select {{ held }} from {{ table }} as DBT_INTERNAL_DEST
where not ifNull(({{ matches | join('\n) and (') }}
), false) {{ clickhouse_insert_settings() }};
{{ clickhouse_with_settings(get_insert_into_sql(next, batch.temp_relation, batch.dest_columns)) }};
{{ clickhouse_exchange_sql(next, table) }};
{{ get_drop_sql(next) }}
{%- endmacro %}

{# A limit such as `max_partitions_per_insert_block` is for the insert. Those that choose rows were for the model's query. #}
{% macro clickhouse_insert_settings() %}
  {% set settings = dict(config.get('query_settings') or {}) %}
  {% for name in ['final', 'limit', 'offset', 'additional_result_filter'] %}{% do settings.pop(name, none) %}{% endfor %}
  {% do return(clickhouse_settings(settings)) %}
{% endmacro %}

{% macro clickhouse_with_settings(insert) %}{% do return((insert ~ '\n' ~ clickhouse_insert_settings()) | trim) %}{% endmacro %}

{#
  Makes an empty twin of the table, under a name that no other run fills or exchanges. If it `follows_config`, it has
  only the table's columns, so that a new `ttl` or `order_by` takes effect.
#}
{% macro clickhouse_next_table(table, follows_config=false) %}
  {% set next = make_temp_relation(table, '__dbt_next') %}
  {% set twin, original = clickhouse_local(next), clickhouse_local(table) %}
  {% set creation %}
create table {{ twin }}{{ on_cluster_clause(next) }}
    {%- if not follows_config %} as {{ original }}
    {%- elif rabbet_has_contract() %} as {{ original }} {{ clickhouse_storage() }}
    {%- else %} {{ clickhouse_storage() }} empty as (select * from {{ original }}){{ clickhouse_additions_sql(twin) }}
    {%- endif %}
  {% endset %}
  {% do clickhouse_make_scratch(next, creation, config.get('sharding_key')) %}
  {% do return(next) %}
{% endmacro %}

{#
  The same, for a copy that takes the table's place. It would lack the rows that a row policy hides. Few users may list
  policies, so the rows are counted. Deleted rows stay in their parts for a time, and then the counts say nothing.
#}
{% macro clickhouse_table_to_copy_into(table, follows_config=false) %}
  {% set local = clickhouse_local(table) %}
  {% set counting %}
select sum(rows) > (select count() from {{ local }} settings final = 0) and not max(has_lightweight_delete)
from system.parts where active and database = {{ rabbet_literal(local.schema) }} and table = {{ rabbet_literal(local.identifier) }}
  {% endset %}
  {% if run_query(counting)[0][0] %}
    {% do exceptions.raise_database_error(
      '%s stores rows that this user is not shown, and this node would lose them by copying the table. '
      'Let its row policies show all rows to this user.' % (table,)
    ) %}
  {% endif %}
  {% do return(clickhouse_next_table(table, follows_config)) %}
{% endmacro %}

{% macro clickhouse__get_incremental_insert_overwrite_sql(arg_dict) -%}
  {% if arg_dict.unique_key or arg_dict.incremental_predicates or not config.get('partition_by') -%}
    {% do exceptions.raise_compiler_error('`insert_overwrite` needs `partition_by`, and takes no `unique_key` or predicates') -%}
  {% endif -%}
  {% set table, next = arg_dict.target_relation, clickhouse_next_table(arg_dict.target_relation) -%}
  {% do run_query(clickhouse_with_settings(get_insert_into_sql(next, arg_dict.temp_relation, arg_dict.dest_columns))) -%}
  {% set changes = [] -%}
  {% for row in run_query('select distinct _partition_id from %s settings final = 0' % next) -%}
    {% if row[0] == 'all' -%}
      {% do exceptions.raise_compiler_error(table ~ ' has no partitions, so `insert_overwrite` would replace all of it. Run it once with --full-refresh.') -%}
    {% endif -%}
    {% do changes.append('replace partition id %s from %s' % (rabbet_literal(row[0]), clickhouse_local(next))) -%}
  {% endfor -%}
  {% if changes and clickhouse_is_distributed(table) -%}
    {# A shard that got none of a partition's new rows must still lose its old ones. -#}
alter table {{ clickhouse_local(table) }}{{ on_cluster_clause(table) }} {{ changes | join(', ') }}
    {{- ' settings allow_replace_partition_from_empty_source = 1' if adapter.is_at_or_after_version('26.6') }};
  {%- elif changes %}alter table {{ table }} {{ changes | join(', ') }};{% endif %}
{{ get_drop_sql(next) }}
{%- endmacro %}
