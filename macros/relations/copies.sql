{# Giving an extract's copy new rows, and keeping what others have put on it: grants, policies, indexes and views. #}

{# Where views follow a table, and the columns stay. #}
{% macro rabbet_empty_copy(copy) %}{% do return(adapter.dispatch('rabbet_empty_copy', 'dbt')(copy)) %}{% endmacro %}
{% macro default__rabbet_empty_copy(copy) %}
  {% call statement('empty_copy') %}truncate table {{ copy }}{% endcall %}
{% endmacro %}

{#
  Where views follow a name, and the copy is dropped and made again in one transaction. Returns the statements that
  give a new table with these column names what the old one has.
#}
{% macro rabbet_copy_fittings(copy, names) %}
  {% do return(adapter.dispatch('rabbet_copy_fittings', 'dbt')(copy, names)) %}
{% endmacro %}
{% macro default__rabbet_copy_fittings(copy, names) %}{% do return([]) %}{% endmacro %}

{# In any other case. Gives the copy the columns and rows of `fresh`. Returns a table that is left over, if one is. #}
{% macro rabbet_refill_copy(fresh, copy) %}
  {% do return(adapter.dispatch('rabbet_refill_copy', 'dbt')(fresh, copy)) %}
{% endmacro %}
{% macro default__rabbet_refill_copy(fresh, copy) %}{% do return(rabbet_put_in_place(fresh, copy)) %}{% endmacro %}

{#
  How the copy's columns become those of `fresh`, in their order, where a column can be added only at the end:
  `added` lists columns of `fresh`, `gone` the names that it lacks, and `moved` those that must be dropped and added.
#}
{% macro rabbet_copy_column_changes(fresh, copy) %}
  {% set wanted, held = adapter.get_exact_columns(fresh), adapter.get_exact_columns(copy) %}
  {% set names, kept, gone, moved = get_list_of_column_names(wanted), [], [], [] %}
  {% for column in held %}
    {% set next = wanted[kept | length] if kept | length < wanted | length else none %}
    {% set stays = next and (next.name, next.data_type) == (column.name, column.data_type) %}
    {% do (kept if stays else moved if column.name in names else gone).append(column.name) %}
  {% endfor %}
  {% do return(dict(wanted=wanted, added=wanted[kept | length:], gone=gone, moved=moved)) %}
{% endmacro %}
