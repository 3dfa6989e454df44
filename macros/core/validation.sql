{# What `rabbet validate` asks of the warehouse. #}

{# It has no default: only an adapter knows how to bind a query without running it. #}
{% macro rabbet_describe_query(sql) %}{% do return(adapter.dispatch('rabbet_describe_query', 'dbt')(sql)) %}{% endmacro %}

{# Each of `columns` is a name, ready for SQL, and a type. #}
{% macro rabbet_stand_in_sql(columns) %}{% do return(adapter.dispatch('rabbet_stand_in_sql', 'dbt')(columns)) %}{% endmacro %}
{# The limit keeps a planner from working with the nulls, which could make it divide by a `coalesce(n, 0)`. #}
{% macro default__rabbet_stand_in_sql(columns) -%}
select {% for name, type in columns %}{{ dbt.cast('null', type) | trim }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %} limit 0
{%- endmacro %}

{# Words that work on a table, and not on a subquery in its place. #}
{% macro rabbet_table_words() %}{% do return(adapter.dispatch('rabbet_table_words', 'dbt')()) %}{% endmacro %}
{% macro default__rabbet_table_words() %}{% do return(['tablesample']) %}{% endmacro %}

{% macro rabbet_seed_stand_in_sql() %}
  {% set rows, declared, columns = load_agate_table(), config.get('column_types') or {}, [] %}
  {% for name in rows.column_names %}
    {% set type = rabbet_seed_type(declared[name]) if name in declared else adapter.convert_type(rows, loop.index0) %}
    {% do columns.append((adapter.quote_seed_column(name, config.get('quote_columns')), type)) %}
  {% endfor %}
  {% do return(rabbet_stand_in_sql(columns)) %}
{% endmacro %}

{# A snapshot's first rows, with its key, its time and its checked columns in use. #}
{% macro rabbet_snapshot_trial_sql(select) %}
  {% set strategy = strategy_dispatch(config.get('strategy'))(model, 'snapshotted_data', 'source_data', model.config, false) %}
  {% set checked, tests = config.get('check_cols'), ['1 = 1'] %}
  {% for column in (checked if checked and checked is not string else []) %}{% do tests.append('(%s) is null' % column) %}{% endfor %}
  {% do return(build_snapshot_table(strategy, 'select * from (\n%s\n) as checked where %s' % (select, tests | join(' or ')))) %}
{% endmacro %}
