{% macro duckdb__rabbet_default_strategy(unique_key) %}{% do return('delete+insert') %}{% endmacro %}

{# Here a column that the batch lacks is no error: it keeps its value. #}
{% macro duckdb__get_merge_sql(target, source, unique_key, dest_columns, incremental_predicates=none) %}
  {% set offered = dest_columns if source is string else adapter.get_exact_columns(source) %}
  {% set names = offered | map(attribute='name') | map('lower') | list %}
  {% set shared = [] %}
  {% for column in dest_columns if column.name | lower in names %}{% do shared.append(column) %}{% endfor %}
  {% do return(rabbet_upsert_sql('merge', target, source, unique_key, shared or dest_columns, incremental_predicates)) %}
{% endmacro %}

{% macro duckdb__get_delete_insert_merge_sql(target, source, unique_key, dest_columns, incremental_predicates) %}
  {% do return(adapter.upsert_sql('delete+insert', target, source, dest_columns, unique_key, incremental_predicates)) %}
{% endmacro %}

{% macro duckdb__snapshot_merge_sql(target, source, insert_cols) %}
  {% do return(dbt.default__snapshot_merge_sql(target, source, insert_cols)) %}
{% endmacro %}

{#
  An index blocks dropping or retyping a column, even after it is dropped, until the commit. So an indexed table is
  made again from its own definition, changed while it is empty, and refilled. An index goes only with its column.
#}
{% macro duckdb__sync_column_schemas(on_schema_change, target_relation, schema_changes_dict) %}
  {% set dropped = get_list_of_column_names(schema_changes_dict.target_not_in_source) %}
  {% set is_blocked = on_schema_change == 'sync_all_columns' and (dropped or schema_changes_dict.new_target_types) %}
  {% set scripts = dict(duckdb_indexes_on(target_relation) | map('list')) if is_blocked else {} %}
  {% if not scripts %}
    {% do return(dbt.default__sync_column_schemas(on_schema_change, target_relation, schema_changes_dict)) %}
  {% endif %}

  {% set indexes = adapter.get_indexes(target_relation) | selectattr('name', 'in', scripts) | list %}
  {% set definition = run_query('select sql from duckdb_tables() where ' ~ duckdb_is_table(target_relation))[0][0] %}
  {% set held = make_temp_relation(target_relation, '__dbt_rows') %}
  {# With `disable_transactions` too, since the rows would be lost if this stopped halfway. #}
  {% if not adapter.capability('transactional_ddl') %}{% do run_query('begin') %}{% endif %}
  {% call statement() %}
    create temporary table {{ held }} as from {{ target_relation }};
    drop table {{ target_relation }};
    create table {{ target_relation }} {{ duckdb_from_first_bracket(definition) }}
  {% endcall %}
  {% do dbt.default__sync_column_schemas(on_schema_change, target_relation, schema_changes_dict) %}
  {% set kept = get_quoted_csv(get_list_of_column_names(schema_changes_dict.target_columns) | reject('in', dropped)) %}
  {% if kept %}{% do run_query('insert into %s (%s) select %s from %s' % (target_relation, kept, kept, held)) %}{% endif %}
  {% do run_query('drop table %s' % (held,)) %}
  {% for index in indexes if not index.columns | select('in', dropped) | list %}
    {% do run_query('create %s index %s on %s %s' % (
      'unique' if index.unique else '', adapter.quote(index.name), target_relation, duckdb_from_first_bracket(scripts[index.name])
    )) %}
  {% endfor %}
  {% if not adapter.capability('transactional_ddl') %}{% do run_query('commit') %}{% endif %}
{% endmacro %}

{% macro duckdb_from_first_bracket(definition) %}
  {% do return(modules.re.sub('^("[^"]*"|[^("])*', '', definition, count=1)) %}
{% endmacro %}

{% macro duckdb__rabbet_retype_columns(relation, retyped) %}
  {% do duckdb__sync_column_schemas('sync_all_columns', relation, dict(
    source_not_in_target=[], target_not_in_source=[], new_target_types=retyped, target_columns=adapter.get_exact_columns(relation)
  )) %}
{% endmacro %}

{% macro duckdb__rabbet_cast_changes(column, type, may_overflow) %}
  {% if not rabbet_is_quantity(column) %}
    {% do return(dbt.default__rabbet_cast_changes(column, type, may_overflow, double='double')) %}
  {% endif %}
  {% do return('try_cast(try_cast({0} as {1}) as {2}) is distinct from {0}'.format(column.quoted, type, column.data_type)) %}
{% endmacro %}

{% macro duckdb__rabbet_null_safe_equal(left, right) %}({{ left }} is not distinct from {{ right }}){% endmacro %}
