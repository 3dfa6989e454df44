{% macro postgres__rabbet_default_strategy(unique_key) %}{% do return('delete+insert' if unique_key else 'append') %}{% endmacro %}

{# A batch is a merge, so a project's own merge serves it too. With no key, the adapter's plan refuses it. #}
{% macro postgres__get_incremental_microbatch_sql(arg_dict) %}
  {% set plan = get_incremental_merge_sql if arg_dict.unique_key else dbt.default__get_incremental_microbatch_sql %}
  {% do return(plan(arg_dict)) %}
{% endmacro %}

{% macro postgres__snapshot_merge_sql(target, source, insert_cols) %}
  {% do return(dbt.default__snapshot_merge_sql(target, source, insert_cols)) %}
{% endmacro %}

{#
  Postgres cannot hash `is not distinct from`, but it can hash arrays, whose nulls are equal. Arrays compare only
  within one type, so each side passes through a `case`, which the planner takes away again.
#}
{% macro postgres__rabbet_null_safe_equal(left, right) -%}
  (array[case when true then {{ left }} else {{ right }} end] = array[case when false then {{ left }} else {{ right }} end]
    and ({{ left }} is null) = ({{ right }} is null))
{%- endmacro %}

{# A cast that overflows would fail the transaction, so a number's size is tested first. #}
{% macro postgres__rabbet_cast_changes(column, type, may_overflow) %}
  {% set sizes = modules.re.fullmatch('numeric\\((\\d+), ?(\\d+)\\)', type) %}
  {% set bound = '1e%d - 5e-%d' % (sizes[1] | int - sizes[2] | int, sizes[2] | int + 1) if sizes
                 else {'smallint': '32767', 'integer': '2147483647', 'bigint': '9223372036854775295'}.get(type) %}
  {% set kind = modules.re.fullmatch('(smallint|integer|bigint|numeric[^\\[]*)|real|double precision', column.data_type) %}
  {% if not (bound and kind) %}
    {% do return(dbt.default__rabbet_cast_changes(column, type, may_overflow and not type.startswith(('date', 'time')))) %}
  {% endif %}
  {% set rounds = 'cast({0} as {1}) <> {0}'.format(column.quoted, type) if kind[1]
                  else dbt.default__rabbet_cast_changes(column, type, false) %}
  {% do return('case when abs(cast(%s as numeric)) >= %s then true else %s end' % (column.quoted, bound, rounds)) %}
{% endmacro %}

{# Undoes whatever the query wrote. One that failed where it could not write is tried again in a transaction. #}
{% macro postgres__rabbet_probe_in_transaction(probe) %}
  {% if not adapter.capability('transactional_ddl') %}{% do return(true) %}{% endif %}
  {% do adapter.begin() %}
  {% do adapter.queue('savepoint rabbet_probe') %}
  {% set found = run_query(probe) | length > 0 %}
  {% do adapter.queue('rollback to savepoint rabbet_probe') %}
  {% do return(found) %}
{% endmacro %}
