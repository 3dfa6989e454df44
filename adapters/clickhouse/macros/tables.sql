{# Creating tables. A keyed incremental model gets a ReplacingMergeTree that is ordered by its key. #}

{% macro clickhouse__create_table_as(temporary, relation, sql) -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
  {% set is_checked = not temporary and clickhouse_replacing_key() and not clickhouse_has_version_column() -%}
  {% set sql = 'select * from ' ~ rabbet_stage_with_one_row_a_key(relation, sql) if is_checked else sql -%}
{{ rabbet_sql_header() }}
  {%- if temporary and not clickhouse_fills_later(is_shared=clickhouse_staging_engine(relation) != 'MergeTree') %}
create table {{ relation }} engine = MergeTree order by tuple() as {{ clickhouse_query(sql) }}
  {%- elif temporary %}
{{ clickhouse_empty_stage_sql(relation, sql) }};
insert into {{ relation }} select * from {{ clickhouse_query(sql) }}
  {%- elif clickhouse_fills_later(is_shared=true) or clickhouse_indexes_and_projections() or rabbet_has_contract() %}
{{ clickhouse_empty_table_sql(relation, sql) }};
{{ clickhouse_fill_sql(relation, sql) }}
  {%- else %}
create or replace table {{ relation }}
{{ clickhouse_storage() }}
as {{ clickhouse_query(sql) }}
  {%- endif %}
{%- endmacro %}

{# A `create table … as` that reaches several servers would store the rows once for each. #}
{% macro clickhouse_fills_later(is_shared) %}
  {% do return('replicated' in (target.database_engine or '') | lower or (is_shared and on_cluster_clause() != '')) %}
{% endmacro %}

{% macro clickhouse_empty_table_sql(relation, sql) -%}
create or replace table {{ relation }}{{ on_cluster_clause(relation) }}{{ ' ' ~ get_table_columns_and_constraints() if rabbet_has_contract() }}
{{ clickhouse_storage() }}
{{ '' if rabbet_has_contract() else 'empty as ' ~ clickhouse_query(sql) }}{{ clickhouse_additions_sql(relation) }}
{%- endmacro %}

{% macro clickhouse_additions_sql(relation) -%}
  {% set additions = clickhouse_indexes_and_projections() -%}
  {% if additions %};
alter table {{ relation }}{{ on_cluster_clause(relation) }} add {{ additions | join(', add ') }}
  {%- endif %}
{%- endmacro %}

{% macro clickhouse_fill_sql(relation, sql) -%}
insert into {{ relation }} settings insert_null_as_default = 0
select * from {{ clickhouse_query(get_select_subquery(sql) if rabbet_has_contract() else sql) }}
{%- endmacro %}

{% macro clickhouse_query(sql) -%}
(
{{ sql }}
) {{ clickhouse_settings(config.get('query_settings')) }}
{%- endmacro %}

{% macro clickhouse_settings(settings) -%}
  {% for name, value in (settings or {}).items() -%}
    {{ 'settings' if loop.first else ',' }} {{ name }} = {{ rabbet_literal(value) if value is string and not value.startswith("'") else value }}
  {%- endfor %}
{%- endmacro %}

{% macro clickhouse_storage() -%}
  {% set settings = dict(dict(allow_nullable_key=1) if clickhouse_replacing_key() else {}, **(config.get('settings') or {})) -%}
{{ [
  engine_clause(), order_cols('order by'), primary_key_clause('primary key'), partition_cols('partition by'), ttl_config('ttl'),
  clickhouse_settings(clickhouse_table_settings(clickhouse_engine(), settings)),
] | map('trim') | select | join('\n') }}
{%- endmacro %}

{% macro clickhouse_engine() %}{{ config.get('engine') or ('ReplacingMergeTree' if clickhouse_replacing_key() else 'MergeTree') }}{% endmacro %}

{% macro engine_clause() %}engine = {{ clickhouse_engine() }}{% endmacro %}

{% macro order_cols(label) -%}
  {{ clickhouse_listed(label, config.get('order_by') or clickhouse_replacing_key() or 'tuple()') if 'MergeTree' in clickhouse_engine() }}
{%- endmacro %}

{% macro partition_cols(label) %}{{ clickhouse_listed(label, config.get('partition_by')) }}{% endmacro %}

{% macro primary_key_clause(label) -%}
  {% set key = config.get('primary_key') -%}
  {{ label ~ ' ' ~ key if key is string and config.get('materialized') == 'dictionary' else clickhouse_listed(label, key) }}
{%- endmacro %}

{% macro ttl_config(label) %}{{ label ~ ' ' ~ rabbet_as_list(config.get('ttl')) | join(', ') if config.get('ttl') }}{% endmacro %}

{% macro clickhouse_listed(label, columns) %}{{ '%s (%s)' % (label, rabbet_as_list(columns) | join(', ')) if columns }}{% endmacro %}

{# A replicated table would drop an insert that repeats an earlier one, also after a delete. #}
{% macro clickhouse_table_settings(engine, given) %}
  {% set keeps_repeats = 'MergeTree' in engine and not target.allow_automatic_deduplication %}
  {% do return(dict(dict(replicated_deduplication_window=0) if keeps_repeats else {}, **(given or {}))) %}
{% endmacro %}

{# The key's parts, if the engine is to replace rows by it. Where its config rules that out, `auto` deletes instead. #}
{% macro clickhouse_replacing_key() %}
  {% set strategy = config.get('incremental_strategy') if config.get('materialized') == 'incremental' %}
  {% if strategy not in ['auto', 'replacing_merge_tree'] %}{% do return([]) %}{% endif %}
  {% set key = rabbet_as_list(config.get('unique_key')) %}
  {% set obstacle =
    'needs a `unique_key`' if not key
    else 'takes no `incremental_predicates`' if rabbet_predicates()
    else 'needs an `engine` that replaces' if 'ReplacingMergeTree' not in (config.get('engine') or 'ReplacingMergeTree')
    else 'needs `order_by` to list just the columns of `unique_key`'
      if rabbet_key_names(config.get('order_by') or key) | sort != rabbet_key_names(key) | sort %}
  {% if obstacle and strategy != 'auto' %}
    {% do exceptions.raise_compiler_error('the `replacing_merge_tree` strategy ' ~ obstacle) %}
  {% endif %}
  {% do return([] if obstacle else key) %}
{% endmacro %}

{# Then a batch may hold a key twice, since the version says which row counts. #}
{% macro clickhouse_has_version_column() %}
  {% set names_column = modules.re.search('[\\w`]\\s*\\)\\s*$', config.get('engine') or '') %}
  {% do return(config.get('incremental_strategy') == 'replacing_merge_tree' and names_column is not none) %}
{% endmacro %}

{% macro clickhouse_indexes_and_projections() %}
  {# The constraint always holds. It marks the key as one that the model's config chose, and may change. #}
  {% set additions = ['constraint rabbet_key check true'] if clickhouse_replacing_key() else [] %}
  {% for index in config.get('indexes') or [] %}
    {% if not (index.get('name') and index.get('definition')) %}
      {% do exceptions.raise_compiler_error('on ClickHouse each of `indexes` needs a `name` and a `definition`') %}
    {% endif %}
    {% do additions.append('index %s %s' % (index.name, index.definition)) %}
  {% endfor %}
  {% for projection in config.get('projections') or [] %}
    {% set query, columns = projection.get('query'), rabbet_as_list(projection.get('index')) | join(', ') %}
    {% if not projection.get('name') or (query and columns) or not (query or columns) %}
      {% do exceptions.raise_compiler_error('each of `projections` needs a `name`, and either a `query` or an `index`') %}
    {% endif %}
    {% do additions.append('projection %s (%s\n)' % (projection.name, query or 'select _part_offset order by ' ~ columns)) %}
  {% endfor %}
  {% do return(additions) %}
{% endmacro %}

{# ClickHouse has only named checks on the table, so each constraint that it can enforce becomes one. #}
{% macro clickhouse__get_table_columns_and_constraints() -%}
  {% set lines, constraints = [], model.constraints | list -%}
  {% for column in model.columns.values() -%}
    {% set name = adapter.quote(column.name) -%}
    {% set codec = ' codec(%s)' % column.codec if column.get('codec') else '' -%}
    {% do lines.append(name ~ ' ' ~ column.data_type ~ codec ~ (' ttl ' ~ column.ttl if column.get('ttl') else '')) -%}
    {% for constraint in column.get('constraints') or [] -%}
      {% do constraints.append(dict(constraint, type='check', expression='isNotNull(%s)' % name)
                               if constraint.type == 'not_null' else constraint) -%}
    {% endfor -%}
  {% endfor -%}
  {% for constraint in constraints -%}
    {% set name = constraint.get('name') or ('check_' ~ loop.index if constraint.type == 'check' else none) -%}
    {% do lines.extend(adapter.render_raw_model_constraints([dict(constraint, name=name)])) -%}
  {% endfor -%}
(
  {{ lines | join(',\n  ') }}
)
{%- endmacro %}

{# A contract compares types less their wrappers. A null in a column that takes none fails the insert. #}
{% macro clickhouse__format_column(column) %}
  {% do return(dbt.default__format_column(api.Column(column.name, adapter.type_without_null(column.dtype)))) %}
{% endmacro %}

{# A blank is its type's default, unless `keep_nulls` is set. A date or time is wide only if a value needs that. #}
{% macro clickhouse__rabbet_seed_table_sql(relation, rows) -%}
  {% set declared = config.get('column_types') or {} -%}
create or replace table {{ relation }}{{ on_cluster_clause(relation) }} (
  {%- for name in rows.column_names %}
  {{ adapter.quote_seed_column(name, config.get('quote_columns')) }} {{ declared.get(name) or clickhouse_seed_type(rows, loop.index0) }}
    {{- ',' if not loop.last }}
  {%- endfor %}
)
{{ clickhouse_storage() }}
{%- endmacro %}

{% macro clickhouse_seed_type(rows, place) %}
  {% set type, values = adapter.convert_type(rows, place), rows.columns[place].values() %}
  {% set times = values | reject('none') | list if type in ['Date', 'DateTime'] else [] %}
  {% set years = times | map(attribute='year') | list %}
  {% set is_far = years and (years | min < 1971 or years | max > 2105) %}
  {% if is_far or (type == 'DateTime' and times | selectattr('microsecond') | list) %}
    {% set type = 'Date32' if type == 'Date' else 'DateTime64(6)' %}
  {% endif %}
  {% do return(adapter.nullable_type(type) if config.get('keep_nulls') and none in values else type) %}
{% endmacro %}
