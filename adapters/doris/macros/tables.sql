{# Creating tables. A keyed incremental model gets a Unique Key table, and every other one takes repeated rows. #}

{% macro doris__create_table_as(temporary, relation, sql) -%}
  {% if relation.database and relation.database | lower != 'internal' %}{% do rabbet_unsupported('a table in an external catalog') %}{% endif -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
  {% set sql = doris_as_declared(sql) if rabbet_has_contract() else sql -%}
  {% set key = [] if temporary else doris_unique_key() -%}
  {% set sql = doris_key_first(rabbet_stage_with_one_row_a_key(relation, sql), key) if key else sql -%}
{{ rabbet_sql_header() }}
create table {{ relation }}
{{ doris_scratch_storage() if temporary else doris_storage(key) }}
as {{ sql }}
{% endmacro %}

{# The names of the key, if the model's table is to keep one row for each value of it. #}
{% macro doris_unique_key() %}
  {% set is_keyed = config.get('materialized') == 'incremental'
                    and (config.get('incremental_strategy') or 'default') in ['default', 'merge', 'auto', 'insert_overwrite'] %}
  {% do return(rabbet_key_names(config.get('unique_key')) if is_keyed else []) %}
{% endmacro %}

{# A key's columns must come first, and cannot be a `string`. #}
{% macro doris_key_first(staged, key) -%}
  {% set columns, folded, cells = adapter.get_exact_columns(staged), key | map('lower') | list, [] -%}
  {% for name in folded -%}
    {% for column in columns if column.name | lower == name -%}
      {% set is_unsized = column.data_type | lower in ['text', 'string'] -%}
      {% do cells.append('cast({0} as varchar(65533)) as {0}'.format(column.quoted) if is_unsized else column.quoted) -%}
    {% endfor -%}
  {% endfor -%}
  {% for column in columns if column.name | lower not in folded %}{% do cells.append(column.quoted) %}{% endfor -%}
select {{ cells | join(', ') }} from {{ staged }}
{%- endmacro %}

{# Doris has no constraints to declare. Rendering them warns of each that is left out. #}
{% macro doris_as_declared(sql) -%}
  {% do table_columns_and_constraints() -%}
select {% for column in model.columns.values() -%}
  cast({{ adapter.quote(column.name) }} as {{ column.data_type }}) as {{ adapter.quote(column.name) }}{{ ', ' if not loop.last }}
  {%- endfor %} from (
{{ sql }}
) as model_subq
{%- endmacro %}

{% macro doris_storage(key=[]) -%}
  {% set sorted_by = rabbet_key_names(config.get('duplicate_key')) -%}
  {% set spread_by = rabbet_key_names(config.get('distributed_by')) or key -%}
  {% set properties = {'enable_unique_key_merge_on_write': true} if key
                      else {} if sorted_by else {'enable_duplicate_without_keys_by_default': true} -%}
  {% do properties.update(config.get('properties') or {}) -%}
  {% do properties.update(doris_replication(config)) -%}
  {% if config.get('engine') %}engine = {{ config.get('engine') }}
{% endif -%}
  {% if key or sorted_by %}{{ 'unique' if key else 'duplicate' }} key ({{ get_quoted_csv(key or sorted_by) }})
{% endif -%}
{{ doris_partitioning() }}
distributed by {{ 'hash (%s)' % get_quoted_csv(spread_by) if spread_by else 'random' }} buckets {{ config.get('buckets') or 10 }}
{{ doris_properties(properties) }}
{%- endmacro %}

{# With no key, any type can be the first column's. #}
{% macro doris_scratch_storage(settings=config) -%}
distributed by random buckets 1
{{ doris_properties(dict(doris_replication(settings), enable_duplicate_without_keys_by_default=true)) }}
{%- endmacro %}

{% macro doris_replication(settings) %}
  {% set properties = settings.get('properties') or {} %}
  {% set count = settings.get('replication_num') or properties.get('replication_num') %}
  {% if not count and properties.get('replication_allocation') %}
    {% do return({'replication_allocation': properties.replication_allocation}) %}
  {% endif %}
  {% do return({'replication_num': count or target.replication_num} if count or target.replication_num else {}) %}
{% endmacro %}

{% macro doris_properties(properties) -%}
  {% for name, value in properties.items() -%}
    {{ 'properties (' if loop.first else ', ' }}{{ rabbet_literal(name) }} = {{ rabbet_literal(value | lower if value is boolean else value) }}
    {{- ')' if loop.last }}
  {%- endfor %}
{%- endmacro %}

{% macro doris_partitioning() -%}
  {% set type = (config.get('partition_type') or 'range') | lower -%}
  {% if config.get('incremental_strategy') == 'microbatch' and config.get('materialized') == 'incremental' -%}
    partition by range ({{ get_quoted_csv(rabbet_key_names(config.get('event_time'))) }}) (partition {{ doris_batch_partition() }})
  {%- elif config.get('partition_by') -%}
    {{ 'auto ' if 'auto' in type }}partition by {{ type | replace('auto', '') | trim }} ({{ rabbet_as_list(config.get('partition_by')) | join(', ') }})
({{ rabbet_as_list(config.get('partition_by_init')) | join(', ') }})
  {%- endif %}
{%- endmacro %}

{% macro doris__rabbet_seed_table_sql(relation, rows) -%}
  {% set declared = config.get('column_types') or {} -%}
  {% set keys = rabbet_key_names(config.get('duplicate_key')) + rabbet_key_names(config.get('distributed_by')) -%}
create table {{ relation }} (
  {%- for name in rows.column_names %}
    {%- set type = adapter.convert_type(rows, loop.index0) %}
    {%- set has_fractions = type == 'datetime' and rows.columns[loop.index0].values() | reject('none') | selectattr('microsecond') | list %}
  {{ adapter.quote_seed_column(name, config.get('quote_columns')) }}
    {{- ' ' ~ (declared.get(name) or ('datetime(6)' if has_fractions else 'varchar(65533)' if type == 'string' and name in keys else type)) }}
    {{- ',' if not loop.last }}
  {%- endfor %}
)
{{ doris_storage() }}
{%- endmacro %}

{% macro doris__rabbet_create_empty_table(relation, columns) %}
  {% call statement('create_empty_table') -%}
create table {{ relation }} ({% for column in columns %}{{ ', ' if not loop.first }}{{ column.quoted }} {{ column.dtype }}{% endfor %})
{{ doris_scratch_storage({}) }}
  {%- endcall %}
{% endmacro %}
