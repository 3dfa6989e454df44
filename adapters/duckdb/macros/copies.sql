{# An extract's copy is dropped and made again, since DuckDB does not free the deleted rows of an indexed table. #}

{# An index or a key goes only with one of its columns. The key comes first: an index would block it. #}
{% macro duckdb__rabbet_copy_fittings(copy, names) %}
  {% set is_copy = duckdb_is_table(copy) %}
  {% set query %}
with gone as (
  select coalesce(list(lower(column_name)), []) as names from (describe {{ copy }})
  where lower(column_name) not in (
    {%- for name in names %}{{ ', ' if not loop.first }}lower({{ rabbet_literal(name) }}){% endfor -%}
  )
), held as (
  select 1 as turn, 'key' as kind, constraint_text as text, null as name, false as is_unique,
    constraint_column_names as columns
  from duckdb_constraints() where constraint_type in ('PRIMARY KEY', 'UNIQUE') and {{ is_copy }}
  union all
  select 2, 'index', sql, index_name, is_unique, [
    replace(regexp_replace(word, '^"|"$', '', 'g'), '""', '"')
    for word in regexp_extract_all(regexp_replace(sql, '^("[^"]*"|[^("])*', ''), '''[^'']*''|("[^"]*")+|[\pL\pN_]+[(]?')
  ]
  from duckdb_indexes() where {{ is_copy }}
  union all
  select 3, 'trigger', sql, null, false, [] from duckdb_triggers() where {{ is_copy }}
)
select kind, text, name, is_unique from held, gone
where not list_has_any([lower(name) for name in columns], names) order by turn
  {% endset %}
  {% set scripts = [] %}
  {% for kind, text, name, is_unique in run_query(query) %}
    {% if kind == 'index' %}
      {% do scripts.append('create %s index %s on %s %s' % (
        'unique' if is_unique else '', adapter.quote(name), copy, duckdb_from_first_bracket(text)
      )) %}
    {% else %}
      {% do scripts.append('alter table %s add %s' % (copy, text) if kind == 'key' else text) %}
    {% endif %}
  {% endfor %}
  {% do return(scripts) %}
{% endmacro %}

{# Only under `disable_transactions`. It uses one all the same, since the copy would be lost if this stopped halfway. #}
{% macro duckdb__rabbet_refill_copy(fresh, copy) %}
  {% set scripts = rabbet_copy_fittings(copy, get_list_of_column_names(adapter.get_exact_columns(fresh))) %}
  {% do run_query('begin') %}
  {% do run_query('create or replace table %s as from %s' % (copy, fresh)) %}
  {% for script in scripts %}{% do run_query(script) %}{% endfor %}
  {% do run_query('commit') %}
  {% do return(fresh) %}
{% endmacro %}
