{#
  Tables that a materialized view writes into. The model's query gives such a table its columns, and the view its rows,
  which nothing may be able to make again. So only a full refresh replaces it.
#}

{# The database, name and query of each. A definition quotes only the names that need it. #}
{% macro clickhouse_views_writing_to(table) %}
  {% set clauses = [] %}
  {% for schema in [table.schema, adapter.quote(table.schema)] %}
    {% for name in [table.identifier, adapter.quote(table.identifier)] %}
      {% do clauses.append(rabbet_literal(' TO %s.%s ' % (schema, name))) %}
    {% endfor %}
  {% endfor %}
  {% do return(run_query(
    "select database, name, as_select from system.tables where engine = 'MaterializedView' and multiSearchAny(create_table_query, [%s])"
    % clauses | join(', ')
  ).rows) %}
{% endmacro %}

{% macro clickhouse_rebuild_view_target(relation, select, writers) %}
  {% if should_full_refresh() %}{% do return(clickhouse_refresh_view_target(relation, select, writers)) %}{% endif %}
  {% set is_kept = relation.is_table and (
    config.get('mv_on_schema_change') or clickhouse_has_own_view(writers) or not source_has_rows(select)
  ) %}
  {% if not is_kept %}
    {% do exceptions.raise_compiler_error(
      'the materialized view %s.%s writes into %s, and this model would replace those rows. '
      'To replace them, use --full-refresh or set `full_refresh: true`. To keep them, make the model a table with `mv_on_schema_change`.'
      % (writers[0][0], writers[0][1], relation)
    ) %}
  {% endif %}
  {% do clickhouse_follow_columns(relation, select, 'mv_on_schema_change', 'fail') %}
  {% call noop_statement('main', 'kept: a materialized view writes into it') %}{{ select }}{% endcall %}
  {% do return(none) %}
{% endmacro %}

{# Changes the table's columns to the query's, as the config `setting` says. #}
{% macro clickhouse_follow_columns(relation, select, setting, default) %}
  {% set mode = incremental_validate_on_schema_change(config.get(setting) or default) %}
  {% if mode == 'ignore' %}{% do return(none) %}{% endif %}
  {% set shape = make_temp_relation(relation) %}
  {% do adapter.stage(get_create_table_as_sql(true, shape, get_empty_subquery_sql(select)), shape, relation) %}
  {% set changes = check_for_schema_changes(shape, relation) %}
  {% if changes.schema_changed and mode == 'fail' %}
    {% do exceptions.raise_compiler_error(rabbet_describe_changes(relation, changes) | replace('on_schema_change', setting)) %}
  {% endif %}
  {% do process_schema_changes(mode, shape, relation) %}
{% endmacro %}

{% macro clickhouse_has_own_view(writers) %}
  {% for node in graph.nodes.values() if node.config.materialized == 'materialized_view' %}
    {% for writer in writers if (writer[0], writer[1]) == (node.schema, node.alias) %}{% do return(true) %}{% endfor %}
  {% endfor %}
  {% do return(false) %}
{% endmacro %}

{% macro clickhouse_refresh_view_target(relation, select, writers) %}
  {% set fresh = rabbet_build_aside(relation, select) %}
  {% for writer in writers if relation.is_table and config.get('repopulate_from_mvs_on_full_refresh') %}
    {% set columns = get_quoted_csv(get_columns_in_query(writer[2])) %}
    {% do run_query('insert into %s (%s) select %s from (\n%s\n)' % (fresh, columns, columns, writer[2])) %}
  {% endfor %}
  {% do return(rabbet_put_in_place(fresh, relation)) %}
{% endmacro %}
