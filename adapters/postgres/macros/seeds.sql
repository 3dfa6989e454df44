{# Where seeds differ on Postgres. #}

{#
  After a `truncate`, a reader with an older snapshot would see no row at all. Frozen rows show to every snapshot.
  A partitioned table cannot take them.
#}
{% macro postgres__rabbet_seed_is_new(relation) %}
  {% if not load_cached_relation(relation) %}{% do return(true) %}{% endif %}
  {% set kind = run_query('select relkind::text from pg_class where oid = to_regclass(%s)' % rabbet_literal(relation)) %}
  {% do return(kind.rows[0][0] == 'r' and not adapter.is_overridden(['truncate_relation'])) %}
{% endmacro %}

{% macro postgres__rabbet_inserts_seeds() %}
  {% do return(adapter.is_overridden(['get_batch_size', 'get_binding_char', 'get_seed_column_quoted_csv'])) %}
{% endmacro %}

{# A reload keeps grants that the config does not set, also when it needs a new table. #}
{% macro postgres__rabbet_rebuild_seed(relation, rows) %}
  {% set keeps_grants = not should_full_refresh() and not config.get('grants') %}
  {% set granted = run_query(get_show_grant_sql(relation)) if keeps_grants %}
  {% set sql = postgres_swap_own_seed(relation, rows) if rabbet_project_loads_seeds() else dbt.default__rabbet_rebuild_seed(relation, rows) %}
  {% if keeps_grants %}
    {% for grantee, privilege in run_query(get_show_grant_sql(relation)) %}
      {% do run_query(get_revoke_sql(relation, privilege, [grantee])) %}
    {% endfor %}
    {% for grantee, privilege in granted %}
      {% do run_query(get_grant_sql(relation, privilege, [grantee if grantee == 'PUBLIC' else adapter.quote(grantee)])) %}
    {% endfor %}
  {% endif %}
  {% do return(sql) %}
{% endmacro %}

{# A project's macros write to `this`, so the old table lends them its name. It is then replaced like any other. #}
{% macro postgres_swap_own_seed(relation, rows) %}
  {% set fresh, waiting = make_intermediate_relation(relation), make_backup_relation(relation, 'table') %}
  {% do rename_relation(relation, waiting) %}
  {% set sql = (create_csv_table(model, rows), rabbet_fill_seed(rows)) %}
  {% do rename_relation(relation, fresh) %}
  {% do rename_relation(waiting, relation) %}
  {% do rabbet_swap_seed(fresh, relation) %}
  {% do return(sql) %}
{% endmacro %}

{% macro postgres__rabbet_swap_seed(fresh, relation) %}
  {% set backup = rabbet_put_in_place(fresh, relation) %}
  {% if backup and should_full_refresh() %}{% do postgres_drop_own_views(backup) %}{% endif %}
  {% if backup %}{% do rabbet_drop_backup(backup, relation) %}{% endif %}
{% endmacro %}

{# As in dbt, a full refresh takes the project's own views with it. They stay if anything else depends on the seed. #}
{% macro postgres_drop_own_views(table) %}
  {% set listing %}
select n.nspname::text, c.relname::text, o.class = 'pg_class'::regclass and c.relkind = 'v'
from ({{ postgres_dependents('to_regclass(%s)' % rabbet_literal(table)) }}) o
left join pg_class c on c.oid = o.home left join pg_namespace n on n.oid = c.relnamespace
order by o.depth desc
  {% endset %}
  {% set views = [] %}
  {% for schema, name, is_view in run_query(listing) %}
    {% if not (is_view and adapter.node_built_as(schema, name)) %}{% do return(none) %}{% endif %}
    {% do views.append(api.Relation.create(table.database, schema, name, type='view')) %}
  {% endfor %}
  {% for view in views %}
    {% do run_query(postgres_plain_drop_sql(view)) %}
    {% do adapter.cache_dropped(view) %}
    {% do log('The full refresh of %s drops the view %s, until its model runs.' % (this, view), info=true) %}
  {% endfor %}
{% endmacro %}
