{#
  A materialized view moves each insert on, into a table. The model is either that table, with one view or several
  beside it, or only the view, whose table another model builds. A run changes a view's query and keeps the rows.
#}

{% materialization materialized_view, adapter='clickhouse' %}
  {% set named = modules.re.search('(?m)--\\s*materialization_target_table:\\s*(.+?)\\s*$', sql) %}
  {% set existing, relation = load_cached_relation(this), this.incorporate(type='materialized_view' if named else 'table') %}
  {% set rebuilt = not existing or existing.type != relation.type or should_full_refresh() %}
  {% do rabbet_begin(relation) %}
  {% set backup = clickhouse_view_into(relation, existing, rebuilt, named[1]) if named
                  else clickhouse_table_with_views(relation, rebuilt) %}
  {% do rabbet_publish(relation, existing, rebuilt) %}
  {% do run_hooks(post_hooks) %}
  {% do return(rabbet_commit(relation, backup)) %}
{% endmaterialization %}

{% macro materialization_target_table(target_relation) %}
-- materialization_target_table: {{ target_relation }}
{% endmacro %}

{% macro clickhouse_view_into(view, existing, rebuilt, table) %}
  {% if not rebuilt %}
    {% set head = clickhouse_view_head(view).replace('`', '') %}
    {% if ' TO %s ' % table.replace('`', '') not in head ~ ' ' %}
      {% do exceptions.raise_compiler_error('%s writes into another table than %s. To change that, use --full-refresh.' % (view, table)) %}
    {% endif %}
    {% call statement('main') %}{{ clickhouse_alter_view_sql(view, sql) }}{% endcall %}
    {% do return(none) %}
  {% endif %}
  {% if existing and existing.is_table and not should_full_refresh() %}
    {% do exceptions.raise_compiler_error('%s is a table, whose rows a materialized view would replace. To give them up, use --full-refresh.' % (view,)) %}
  {% endif %}
  {% set columns = get_quoted_csv(get_columns_in_query(sql)) %}
  {% do drop_relation_if_exists(existing) %}
  {% call statement('main') %}{{ clickhouse_create_view_sql(view, table, sql) }}{% endcall %}
  {# A refreshable view fills its table by itself. #}
  {% if config.get('catchup', true) and not config.get('refreshable') %}
    {% do run_query('insert into %s (%s) select %s from %s' % (table, columns, columns, clickhouse_query(sql))) %}
  {% endif %}
  {% do return(none) %}
{% endmacro %}

{% macro clickhouse_table_with_views(table, rebuilt) %}
  {% set views = clickhouse_view_queries(table) %}
  {% set fresh = rabbet_build_aside(table, sql if config.get('catchup', true) else get_empty_subquery_sql(sql)) if rebuilt %}
  {% for view in views if rebuilt %}{% do drop_relation_if_exists(load_cached_relation(view)) %}{% endfor %}
  {% set backup = rabbet_put_in_place(fresh, table) if rebuilt else none %}
  {% if not rebuilt %}
    {% do clickhouse_follow_columns(table, sql, 'on_schema_change', 'ignore') %}
    {% call noop_statement('main', 'OK') %}{{ sql }}{% endcall %}
  {% endif %}
  {% for view, query in views.items() %}
    {% do run_query(clickhouse_alter_view_sql(view, query) if load_cached_relation(view) else clickhouse_create_view_sql(view, table, query)) %}
    {% do adapter.cache_added(view) %}
  {% endfor %}
  {% for writer in clickhouse_views_writing_to(table) if writer[1] not in views | map(attribute='identifier') | list %}
    {% do log('The materialized view %s.%s also writes into %s. If the model no longer has it, drop it.' % (writer[0], writer[1], table), info=true) %}
  {% endfor %}
  {% do return(backup) %}
{% endmacro %}

{# A model of several views has each one's query between `--NAME:begin` and `--NAME:end`. #}
{% macro clickhouse_view_queries(table) %}
  {% set queries = {} %}
  {% for name in modules.re.findall('--\\s?([^:\\s]+):begin', sql) or [none] %}
    {% set query = modules.re.search('(?s)--\\s?{0}:begin(.*)--\\s?{0}:end'.format(modules.re.escape(name)), sql) if name else [none, sql] %}
    {% if not query %}{% do exceptions.raise_compiler_error('`--%s:begin` has no `--%s:end`' % (name, name)) %}{% endif %}
    {% do queries.update({rabbet_with_suffix(table, '_' ~ (name or 'mv')).incorporate(type='materialized_view'): query[1]}) %}
  {% endfor %}
  {% do return(queries) %}
{% endmacro %}

{% macro clickhouse_create_view_sql(view, table, query) -%}
create materialized view {{ view }}{{ on_cluster_clause(view) }} {{ refreshable_mv_clause() }} to {{ table }} as
{{ query }}
{%- endmacro %}

{% macro clickhouse_alter_view_sql(view, query) -%}
  {% set head, refresh = clickhouse_view_head(view), refreshable_mv_clause() -%}
  {% if (' REFRESH ' in head, ' APPEND ' in head) != (refresh != '', refresh.endswith(' append')) -%}
    {% do exceptions.raise_compiler_error('%s can gain or lose `refreshable`, or its `append`, only with --full-refresh.' % (view,)) -%}
  {% endif -%}
  {% if refresh %}{{ clickhouse_alter_sql(view, ['modify ' ~ refresh]) }};{% endif %}
{{ clickhouse_alter_sql(view, ['modify query\n' ~ query]) }}
{%- endmacro %}

{# The view's definition, up to its columns. #}
{% macro clickhouse_view_head(view) %}
  {% set definition = run_query('select create_table_query from system.tables where database = %s and name = %s'
                                % (rabbet_literal(view.schema), rabbet_literal(view.identifier)))[0][0] %}
  {% do return(modules.re.split(' \\(| AS ', definition)[0]) %}
{% endmacro %}

{% macro refreshable_mv_clause() %}
  {% set refresh = config.get('refreshable') %}
  {% if not refresh %}{% do return('') %}{% endif %}
  {% if refresh is not mapping or not refresh.get('interval') %}
    {% do exceptions.raise_compiler_error('`refreshable` must be a mapping with an `interval`, such as `EVERY 1 HOUR`') %}
  {% endif %}
  {% set after = rabbet_as_list(refresh.get('depends_on')) %}
  {% for name in after if execute and refresh.get('depends_on_validation') %}
    {% set schema, _, view = name.rpartition('.') %}
    {% if not run_query('select 1 from system.view_refreshes where database = %s and view = %s' % (rabbet_literal(schema or 'default'), rabbet_literal(view))) | length %}
      {% do exceptions.raise_compiler_error('`depends_on` names %s, which is no refreshable materialized view' % name) %}
    {% endif %}
  {% endfor %}
  {% do return([
    'refresh ' ~ refresh.interval, 'randomize for ' ~ refresh.randomize if refresh.get('randomize'),
    'depends on ' ~ after | join(', ') if after, 'append' if refresh.get('append'),
  ] | select | join(' ')) %}
{% endmacro %}
