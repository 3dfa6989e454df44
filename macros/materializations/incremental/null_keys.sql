{#
  A null in a key matches a null. But a key that is wholly null names no row, so nothing says that one such row
  replaces another. dbt's flag `enable_truthy_nulls_equals_macro`, set either way, decides it.
#}

{# A condition on the batch's rows that fails the statement at a null in the key. None if there is no need, or no way. #}
{% macro rabbet_null_key_guard(strategy) %}
  {% set key = config.get('unique_key') %}
  {% if not (key and adapter.nulls_match() is none and rabbet_is_plain_strategy(strategy)) %}{% do return(none) %}{% endif %}
  {% set is_keyed = (rabbet_default_strategy(key) if strategy == 'default' else strategy) in ['merge', 'delete+insert'] %}
  {% do return(rabbet_fail_if('(%s) is null' % adapter.key_expressions(key) | join(') is null or (')) if is_keyed else none) %}
{% endmacro %}

{# Applies the rows as dbt would, unless one has a null in its key. Then it gives false, and nothing has changed. #}
{% macro rabbet_apply_guarded(relation, rows, columns, strategy, strategy_sql) %}
  {% set guard = rabbet_null_key_guard(strategy) %}
  {% set source = '(select * from %s as DBT_INTERNAL_SOURCE where %s)' % (rows, guard) if guard else rows %}
  {% do return(rabbet_run_guarded(strategy_sql(rabbet_batch(relation, source, columns)))) %}
{% endmacro %}

{# Gives, for each part of the key, whether a staged row has a null there. Fails if matching those would cost a row. #}
{% macro rabbet_find_null_keys(strategy, parts, relation, staged) %}
  {% do return(adapter.dispatch('rabbet_find_null_keys', 'dbt')(strategy, parts, relation, staged)) %}
{% endmacro %}
{% macro default__rabbet_find_null_keys(strategy, parts, relation, staged) %}
  {% set is_nameless = '(%s) is null' % parts | join(') is null and (') %}
  {% set counting %}
select count(case when {{ is_nameless }} then 1 end) as nameless
  {%- for part in parts %}, count(case when ({{ part }}) is null then 1 end) as nulls_{{ loop.index }}{% endfor %}
from {{ staged }} as DBT_INTERNAL_SOURCE
  {% endset %}
  {% set counts = run_query(counting).rows[0] | list %}
  {% if counts[0] and adapter.nulls_match() is none %}
    {% do rabbet_guard_nameless_rows(strategy, is_nameless, relation, staged) %}
  {% endif %}
  {% do return(counts[1:]) %}
{% endmacro %}

{# The table's rows with no key must all come again, unchanged. A merge would also overwrite them with any other. #}
{% macro rabbet_guard_nameless_rows(strategy, is_nameless, relation, staged) %}
  {% set most = 100000 %}
  {% set lacking = get_list_of_column_names(adapter.get_missing_columns(staged, relation)) %}
  {% set names = get_quoted_csv(get_list_of_column_names(adapter.get_exact_columns(staged)) | reject('in', lacking)) %}
  {% set both %}
    {%- for rows, alias in [(relation, 'DBT_INTERNAL_DEST'), (staged, 'DBT_INTERNAL_SOURCE')] %}
{{ 'union all ' if not loop.first }}select * from (
  select {{ loop.index0 }} as rabbet_is_new, {{ names }} from {{ rows }} as {{ alias }} where {{ is_nameless }} limit {{ most }}
) as rabbet_rows_{{ loop.index }}
    {%- endfor %}
  {% endset %}
  {% set surplus, held = {}, [] %}
  {% for row in run_query(both).rows %}
    {% set cells = rabbet_comparable(row[1:]) %}
    {% do surplus.update({cells: surplus.get(cells, 0) + (1 if row[0] else -1)}) %}
    {% if not row[0] %}{% do held.append(cells) %}{% endif %}
  {% endfor %}
  {% if not held %}{% do return(none) %}{% endif %}

  {% set replaces = strategy == 'delete+insert' or (strategy == 'microbatch' and 'merge' not in adapter.valid_incremental_strategies()) %}
  {% set is_safe = held | length < most and surplus.values() | min >= 0 and (replaces or surplus.values() | max == 0) %}
  {% if is_safe and (replaces or held | length == 1) %}{% do return(none) %}{% endif %}
  {# A merge cannot pair several such rows. They are in the table already, so the batch does without them. #}
  {% if is_safe and adapter.probe_sql('', strategy) is not none %}
    {% do return(rabbet_delete_rows(staged, is_nameless)) %}
  {% endif %}
  {% do rabbet_refuse_null_key(relation) %}
{% endmacro %}

{# A text that is the same for equal rows, though `5` in one is `5.00` in the other. #}
{% macro rabbet_comparable(row) %}
  {% set cells = [] %}
  {% for cell in row %}
    {% set text = cell | string %}
    {% set has_zeros = cell is number and '.' in text and 'e' not in text | lower %}
    {% do cells.append(text.rstrip('0').rstrip('.') if has_zeros else text if cell is number else cell) %}
  {% endfor %}
  {% do return(cells | string) %}
{% endmacro %}

{% macro rabbet_refuse_null_key(relation) %}
  {% do exceptions.raise_database_error(
    'a row whose `unique_key` is null would replace a different row of %s whose key is null too.\n' % (relation,)
    ~ 'Give each row a key, or choose under `flags:` in dbt_project.yml: `enable_truthy_nulls_equals_macro: true` '
    ~ 'replaces the stored row' ~ ('.' if adapter.capability('null_keys_match') else ', and `false` adds the new one beside it on each run.')
  ) %}
{% endmacro %}

{# A condition that two values are equal or both null, in a form that the warehouse can join on quickly. #}
{% macro rabbet_null_safe_equal(left, right) %}
  {% do return(adapter.dispatch('rabbet_null_safe_equal', 'dbt')(left, right)) %}
{% endmacro %}
{% macro default__rabbet_null_safe_equal(left, right) -%}
  ({{ left }} = {{ right }} or ({{ left }} is null and {{ right }} is null))
{%- endmacro %}
