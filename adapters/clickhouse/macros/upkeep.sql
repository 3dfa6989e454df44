{# What an incremental model's table needs before and after a batch, since no transaction holds its steps together. #}

{% macro clickhouse__rabbet_configure_session() %}
  {% if config.get('materialized') in ['incremental', 'distributed_incremental'] and is_incremental() %}{% do clickhouse_refuse_partial_table(this) %}{% endif %}
{% endmacro %}

{# A setting such as `join_use_nulls` decides which rows a query has. A table that needs mending is not skipped. #}
{% macro clickhouse__rabbet_probe_sql(probe) -%}
  {% set own = probe ~ ' ' ~ clickhouse_settings(config.get('query_settings')) -%}
  {{ '(%s) union all (%s)' % (own, clickhouse_has_replaced_sql(this)) if clickhouse_replacing_key() and is_incremental() else own }}
{%- endmacro %}

{% macro clickhouse__rabbet_mend_table(relation) %}{% do clickhouse_drop_replaced_rows(relation) %}{% endmacro %}

{% macro clickhouse__rabbet_maintain(relation, existing, rebuilt) %}
  {% if config.get('materialized') in ['incremental', 'distributed_incremental'] %}
    {% do drop_relation_if_exists(load_cached_relation(clickhouse_unfinished_mark(relation))) %}
    {% do clickhouse_drop_replaced_rows(relation) %}
  {% endif %}
{% endmacro %}

{#
  A replacing table shows a key's old rows until it merges them. The setting `final` would hide them, but also the rows
  of every other such table that a query reads. So they are dropped, and each reader sees one row a key.
#}
{% macro clickhouse_drop_replaced_rows(table) %}
  {% if not adapter.get_indexes(table) | selectattr('name', '==', 'rabbet_key') | list %}{% do return(none) %}{% endif %}
  {% if run_query(clickhouse_has_replaced_sql(table)) | length %}
    {% set next, columns = clickhouse_table_to_copy_into(table), adapter.get_exact_columns(table) | map(attribute='quoted') | join(', ') %}
    {% do run_query('insert into %s (%s) select %s from %s final' % (next, columns, columns, table)) %}
    {% do run_query(clickhouse_exchange_sql(next, table)) %}
    {% do run_query(get_drop_sql(next)) %}
  {% endif %}
{% endmacro %}

{# Gives a row if the table has any that a merge would drop. #}
{% macro clickhouse_has_replaced_sql(table) -%}
select 1 where (select count() from {{ table }} settings final = 0) > (select count() from {{ table }} settings final = 1)
{%- endmacro %}

{#
  An insert of several blocks, or into several shards, can fail with some rows stored, and a model that goes on from
  the table's newest row would never bring the rest. So a mark stands beside the table for as long as such an insert runs.
#}
{% macro clickhouse_in_place_sql(batch, sql) -%}
  {% set sql = clickhouse_with_settings(sql) -%}
  {% if batch.temp_relation is string %}{% do return(sql) %}{% endif -%}
  {% set is_large %}
select sum(rows) >= getSetting('min_insert_block_size_rows') or sum(data_uncompressed_bytes) >= getSetting('min_insert_block_size_bytes')
from system.parts where active and database = {{ rabbet_literal(batch.temp_relation.schema) }} and table = {{ rabbet_literal(batch.temp_relation.identifier) }}
  {% endset -%}
  {% if not (clickhouse_is_distributed(batch.target_relation) or run_query(is_large)[0][0]) %}{% do return(sql) %}{% endif -%}
  {% set mark = clickhouse_unfinished_mark(batch.target_relation) -%}
create view {{ mark }} as select 1;
{{ sql }}
;
drop view {{ mark }}
{%- endmacro %}

{% macro clickhouse_unfinished_mark(table) %}
  {% do return(rabbet_with_suffix(table, '__dbt_unfinished').incorporate(type='view')) %}
{% endmacro %}

{% macro clickhouse_refuse_partial_table(table) %}
  {% set mark = load_cached_relation(clickhouse_unfinished_mark(table)) %}
  {% if mark %}
    {% do exceptions.raise_compiler_error(
      "another run has not finished its insert into %s, which may hold only a part of that batch. "
      "Run the model with --full-refresh, or delete that batch's rows and then drop the view %s." % (table, mark)
    ) %}
  {% endif %}
{% endmacro %}
