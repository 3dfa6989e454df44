{# The `copy` materialization, and where seeds and snapshots differ on BigQuery. #}

{% materialization copy, adapter='bigquery' %}
  {% set existing, relation, sources = load_cached_relation(this), this.incorporate(type='table'), [] %}
  {% for named in model.refs %}
    {% do sources.append(ref(*[named.get('package'), named.name] | select, version=named.get('version'))) %}
  {% endfor %}
  {% for named in model.sources %}{% do sources.append(source(*named)) %}{% endfor %}
  {% set mode = config.get('copy_materialization') or 'table' %}
  {% do rabbet_begin(relation) %}
  {# A copy takes every row, whatever a dry run asks for. #}
  {% do store_result('main', response='OK' if flags.EMPTY and existing else adapter.copy_table(sources, relation, mode)) %}
  {% do run_hooks(post_hooks) %}
  {% do rabbet_publish(relation, existing, rebuilt=false) %}
  {% do return(rabbet_commit(relation)) %}
{% endmaterialization %}

{% macro bigquery__snapshot_merge_sql(target, source, insert_cols) -%}
  {{ rabbet_merge_snapshot(target, source, insert_cols) }}
{%- endmacro %}

{% macro bigquery__snapshot_hash_arguments(args) -%}
  to_hex(md5(concat({% for part in args %}{{ ", '|', " if not loop.first }}coalesce(cast({{ part }} as string), ''){% endfor %})))
{%- endmacro %}

{% macro bigquery__snapshot_get_time() %}{{ current_timestamp() }}{% endmacro %}

{% macro bigquery__snapshot_check_column_exists(column_name, existing_columns) %}
  {% do return(column_name | lower in existing_columns | map('lower') | list) %}
{% endmacro %}

{% macro bigquery__rabbet_seed_table_sql(relation, rows) -%}
create table {{ relation }} {{ rabbet_seed_columns(rows) }}
{{ bigquery_layout_sql() }}{{ bigquery_table_options(config, model) }}
{%- endmacro %}

{# `column_types` takes the API's names for types, and SQL lacks one of them. #}
{% macro bigquery__rabbet_seed_type(declared) %}{{ 'float64' if declared | lower == 'float' else declared }}{% endmacro %}
