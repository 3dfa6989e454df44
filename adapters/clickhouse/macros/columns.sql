{#
  Changing columns. ClickHouse stores 0 or '' for a null in a plain column, so one for which the model gives a null is
  made nullable. Where there is no value at all, as in the old rows of a new column, that takes `keep_nulls`.
#}

{% macro clickhouse__alter_relation_add_remove_columns(relation, add_columns=none, remove_columns=none) -%}
  {% set changes = [] -%}
  {% for column in add_columns or [] -%}
    {% set nullable = adapter.nullable_type(column.data_type) if config.get('keep_nulls') -%}
    {% do changes.append('add column %s %s' % (column.quoted, nullable or column.data_type)) -%}
  {% endfor -%}
  {% for column in remove_columns or [] %}{% do changes.append('drop column ' ~ column.quoted) %}{% endfor -%}
  {% do run_query(clickhouse_alter_sql(relation, changes)) %}
{%- endmacro %}

{% macro clickhouse__alter_column_type(relation, column_name, new_column_type) -%}
  {% do run_query(clickhouse_alter_sql(relation, ['modify column %s %s' % (adapter.quote(column_name), new_column_type)])) %}
{%- endmacro %}

{# One statement, in which each column takes a null just if it did before. #}
{% macro clickhouse__rabbet_retype_columns(relation, retyped) %}
  {% set changes = [] %}
  {% for column in adapter.get_exact_columns(relation) %}
    {% for change in retyped if change.column_name == column.name %}
      {% set type = (adapter.nullable_type if clickhouse_is_nullable(column) else adapter.type_without_null)(change.new_type) %}
      {% do changes.append('modify column %s %s' % (column.quoted, type)) %}
    {% endfor %}
  {% endfor %}
  {% do run_query(clickhouse_alter_sql(relation, changes)) %}
{% endmacro %}

{# The values decide, even where a wider type is known: a column of the sorting key cannot be altered. #}
{% macro clickhouse__rabbet_cast_changes(column, type, may_overflow) %}
  {% set own, bare, value = adapter.type_without_null(column.data_type), adapter.type_without_null(type), column.quoted %}
  {% if own == bare or modules.re.search('\\b(AggregateFunction|Variant|Dynamic|JSON)\\b', own ~ ' ' ~ bare) %}{% do return(none) %}{% endif %}
  {% if not (adapter.nullable_type(own) and adapter.nullable_type(bare)) %}
    {% do return(none if may_overflow else 'toString(cast(cast({0} as {1}) as {2})) != toString({0})'.format(value, type, column.data_type)) %}
  {% endif %}
  {% set stored = 'accurateCastOrNull(%s, %s)' % (value, rabbet_literal(bare)) if 'Int' in bare or 'Decimal' in bare
                  else 'cast(%s as Nullable(%s))' % (value, bare) %}
  {# A text has many spellings of one value, so it is compared in the finest type of its kind. #}
  {% set common = own if rabbet_is_quantity(column) else 'DateTime64(9)' if bare.startswith('Date') else 'Float64' if bare != 'Bool' else bare %}
  {% set given, kept = 'cast(%s as Nullable(%s))' % (value, common), 'cast(%s as Nullable(%s))' % (stored, common) %}
  {% do return('isNotNull(%s) and ifNull(toString(%s) != toString(%s), true)' % (value, kept, given)) %}
{% endmacro %}

{# Only a bare type can differ, and a nullable column stays so. #}
{% macro clickhouse__diff_column_data_types(source_columns, target_columns) %}
  {% set retyped = [] %}
  {% for new in source_columns %}
    {% for old in target_columns if old.name == new.name %}
      {% if adapter.type_without_null(old.data_type) != adapter.type_without_null(new.data_type) %}
        {% set nullable = adapter.nullable_type(new.data_type) if clickhouse_is_nullable(old) %}
        {% do retyped.append(dict(column_name=new.name, new_type=nullable or new.data_type)) %}
      {% endif %}
    {% endfor %}
  {% endfor %}
  {% do return(retyped) %}
{% endmacro %}

{% macro clickhouse_is_nullable(column) %}{% do return(adapter.nullable_type(column.data_type) == column.data_type) %}{% endmacro %}

{# Makes nullable each column in which `staged` has a null, and each of `also`. #}
{% macro clickhouse_admit_nulls(relation, staged, also=[]) %}
  {% set suspects, changes = [], [] %}
  {% for column in adapter.get_exact_columns(staged) if clickhouse_is_nullable(column) %}{% do suspects.append(column.name) %}{% endfor %}
  {% for column in adapter.get_exact_columns(relation) if not clickhouse_is_nullable(column) and adapter.nullable_type(column.data_type) %}
    {% if column.name in also
          or (column.name in suspects and run_query('select 1 from %s where isNull(%s) limit 1' % (staged, column.quoted)) | length) %}
      {% do changes.append('modify column %s %s' % (column.quoted, adapter.nullable_type(column.data_type))) %}
    {% endif %}
  {% endfor %}
  {% if changes %}{% do run_query(clickhouse_alter_sql(relation, changes)) %}{% endif %}
{% endmacro %}
