{# Seeds and copies. `truncate` commits, so a table is emptied by `delete`, which a failed load undoes. #}

{# As in dbt-redshift, a text column is as wide as its longest value, in bytes. #}
{% macro redshift__rabbet_seed_table_sql(relation, rows) -%}
  {% set declared = config.get('column_types') or {} -%}
create table {{ relation }} (
  {%- for name in rows.column_names %}
    {%- set type, sizes = adapter.convert_type(rows, loop.index0), [] %}
    {%- for value in rows.columns[loop.index0].values() if type.startswith('varchar') and value is not none %}
      {%- do sizes.append((value | string).encode('utf-8') | length) %}
    {%- endfor %}
  {{ adapter.quote_seed_column(name, config.get('quote_columns')) }}
    {{- ' ' ~ (declared.get(name) or ('varchar(%s)' % ((sizes or [64]) | max or 1) if type.startswith('varchar') else type)) }}
    {{- ',' if not loop.last }}
  {%- endfor %}
) {{ dist(config.get('dist')) }}
{%- endmacro %}

{# The seed's hooks and grants are still to come, so this drop stays in their transaction. #}
{% macro redshift__rabbet_swap_seed(fresh, relation) %}{% do drop_relation_if_exists(rabbet_put_in_place(fresh, relation)) %}{% endmacro %}

{% macro redshift__reset_csv_table(model, full_refresh, old_relation, agate_table) %}
  {% if full_refresh %}{% do return(dbt.default__reset_csv_table(model, true, old_relation, agate_table)) %}{% endif %}
  {% do rabbet_empty_copy(old_relation) %}
  {% do return('delete from %s' % old_relation) %}
{% endmacro %}

{% macro redshift__rabbet_empty_copy(copy) %}{% call statement('empty_table') %}delete from {{ copy }}{% endcall %}{% endmacro %}

{% macro redshift__get_batch_size() %}{% do return(500) %}{% endmacro %}
