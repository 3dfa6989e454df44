{# A batch's table, where more than one server has to read it. #}

{% macro clickhouse_empty_stage_sql(relation, sql) -%}
create table {{ relation }}{{ on_cluster_clause(relation) }} engine = {{ clickhouse_staging_engine(relation) }} order by tuple()
settings replicated_deduplication_window = 0 empty as {{ clickhouse_query(sql) }}
{%- endmacro %}

{#
  Each replica runs a delete's subquery itself, so each must have the batch. The rest of the model's engine is left
  out, since it could merge the batch's rows.
#}
{% macro clickhouse_staging_engine(relation) %}
  {% set found = modules.re.match("\\s*Replicated\\w*MergeTree\\s*(?:\\(\\s*'([^']*)'\\s*,\\s*('[^']*'))?", config.get('engine') or '') %}
  {% if not found %}{% do return('MergeTree') %}{% endif %}
  {% set path, replica = found.groups() %}
  {% do return('ReplicatedMergeTree(%s)' % ('%s, %s' % (rabbet_literal(path ~ '_' ~ relation.identifier), replica) if path else '')) %}
{% endmacro %}

{# Each shard runs a delete's subquery itself, so the batch is spread over the cluster too. #}
{% macro clickhouse__rabbet_stage_batch(relation, select, strategy, is_read_once) %}
  {% if not clickhouse_is_distributed(relation) %}
    {% do return(dbt.default__rabbet_stage_batch(relation, select, strategy, is_read_once)) %}
  {% endif %}
  {% set staged = make_temp_relation(relation) %}
  {% if config.get('sql_header') %}{% do adapter.run_sql_header(config.get('sql_header')) %}{% endif %}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(select) %}{% endif %}
  {% do clickhouse_make_scratch(staged, clickhouse_empty_stage_sql(clickhouse_local(staged), select)) %}
  {% do run_query('insert into %s select * from %s' % (staged, clickhouse_query(select))) %}
  {% do return(staged) %}
{% endmacro %}
