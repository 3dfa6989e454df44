{# A later load keeps the table if its columns hold the file's values. Otherwise a new table takes its place. #}
{% materialization seed, default %}
  {% set existing = load_cached_relation(this) %}
  {% set relation = this.incorporate(type='table') %}
  {% set rows = load_agate_table() %}
  {% if existing and not existing.is_table %}
    {% do exceptions.raise_compiler_error('a seed cannot be loaded into %s, which is a %s' % (existing, existing.type)) %}
  {% endif %}
  {% do store_result('agate_table', response='OK', agate_table=rows) %}

  {% do rabbet_begin(relation) %}
  {% do adapter.begin() %}
  {% set rebuilt = should_full_refresh() %}
  {% if adapter.capability('rebuilds_seeds') and not rabbet_project_loads_seeds() %}
    {% set emptying, loading = rabbet_rebuild_seed(relation, rows) %}
  {% elif not existing %}
    {% set emptying, loading = create_csv_table(model, rows), rabbet_fill_seed(rows) %}
  {% elif adapter.is_overridden(['reset_csv_table']) %}
    {% set emptying = reset_csv_table(model, rebuilt, existing, rows) %}
    {% set loading = rabbet_fill_seed(rabbet_require_fit(relation, rows)) %}
  {% else %}
    {% set fitted = none if rebuilt else adapter.dispatch('rabbet_fit_seed', 'dbt')(existing, rows) %}
    {% set rebuilt = fitted is none %}
    {% if rebuilt %}
      {% set emptying, loading = rabbet_rebuild_seed(relation, rows) %}
    {% else %}
      {% set emptying, loading = reset_csv_table(model, false, existing, fitted), rabbet_fill_seed(fitted) %}
    {% endif %}
  {% endif %}
  {% set verb = 'CREATE' if rebuilt else 'INSERT' %}
  {% call noop_statement('main', verb ~ ' ' ~ rows | length, verb, rows | length) -%}
    {{ get_csv_sql(emptying, loading) }};
  {%- endcall %}
  {% do rabbet_publish(relation, existing, rebuilt) %}
  {% if rebuilt or not existing %}{% do create_indexes(relation) %}{% endif %}
  {% do run_hooks(post_hooks) %}
  {% do return(rabbet_commit(relation)) %}
{% endmaterialization %}

{% macro rabbet_project_loads_seeds() %}
  {% set inserts = adapter.dispatch('rabbet_inserts_seeds', 'dbt')() %}
  {% do return(inserts or adapter.is_overridden(['create_csv_table', 'reset_csv_table', 'load_csv_rows'])) %}
{% endmacro %}

{% macro default__rabbet_inserts_seeds() %}{% do return(false) %}{% endmacro %}

{# In place of the bulk load, for a project that has its own version of one of the macros that this calls. #}
{% macro rabbet_insert_seed(model, rows) %}
  {% set head = 'insert into %s (%s) values ' % (this, get_seed_column_quoted_csv(model, rows.column_names)) %}
  {% set marks = '(%s)' % ([get_binding_char()] * rows.column_names | length) | join(', ') %}
  {% for part in rows.rows | batch(get_batch_size()) %}
    {% set cells = [] %}
    {% for row in part %}{% do cells.extend(row) %}{% endfor %}
    {% do adapter.add_query(head | replace('%', '%%') ~ ([marks] * part | length) | join(', '), bindings=cells) %}
  {% endfor %}
  {% do return(head ~ marks) %}
{% endmacro %}

{% macro rabbet_fill_seed(rows) %}{% do return(load_csv_rows(model, rows) if rows | length else '') %}{% endmacro %}

{#
  The rows as `existing` must be given them, or none if it cannot hold them.
  A type has many names, so before a no the warehouse is asked what it makes of ours.
#}
{% macro default__rabbet_fit_seed(existing, rows) %}
  {% set allows_extras = rabbet_project_loads_seeds() %}
  {% set fitted = adapter.fit_seed(existing, rows, allows_extras=allows_extras) %}
  {% if fitted is none %}
    {% set fresh, _ = rabbet_create_seed_aside(existing, rows) %}
    {% set fitted = adapter.fit_seed(existing, rows, fresh, allows_extras) %}
    {% do adapter.drop_relation(fresh) %}
    {# On some warehouses that has ended the transaction. #}
    {% do adapter.begin() %}
  {% endif %}
  {% do return(fitted) %}
{% endmacro %}

{# A project's own `reset_csv_table` alone says when the table goes, and its own `create_csv_table` which types it has. #}
{% macro rabbet_require_fit(relation, rows) %}
  {% set fitted = rows if adapter.is_overridden(['create_csv_table']) else dbt.default__rabbet_fit_seed(relation, rows) %}
  {% if fitted is none %}
    {% do exceptions.raise_compiler_error(
      "the columns of %s cannot hold the file's values, and the project's `reset_csv_table` has kept them; " % (relation,)
      ~ 'load this seed with --full-refresh'
    ) %}
  {% endif %}
  {% do return(fitted) %}
{% endmacro %}

{# This and the next two run their SQL, and return it for `target/run`. #}
{% macro create_csv_table(model, agate_table) %}
  {% do return(adapter.dispatch('create_csv_table', 'dbt')(model, agate_table)) %}
{% endmacro %}
{% macro default__create_csv_table(model, agate_table) %}
  {% set creation = adapter.dispatch('rabbet_seed_table_sql', 'dbt')(this, agate_table) %}
  {% call statement() %}{{ creation }}{% endcall %}
  {% do return(creation) %}
{% endmacro %}

{% macro reset_csv_table(model, full_refresh, old_relation, agate_table) %}
  {% do return(adapter.dispatch('reset_csv_table', 'dbt')(model, full_refresh, old_relation, agate_table)) %}
{% endmacro %}
{% macro default__reset_csv_table(model, full_refresh, old_relation, agate_table) %}
  {% if not full_refresh %}
    {% do adapter.truncate_relation(old_relation) %}
    {% do return('truncate table ' ~ old_relation) %}
  {% endif %}
  {% do adapter.drop_relation(old_relation) %}
  {% do return(create_csv_table(model, agate_table)) %}
{% endmacro %}

{% macro load_csv_rows(model, agate_table) %}
  {% do return(adapter.dispatch('load_csv_rows', 'dbt')(model, agate_table)) %}
{% endmacro %}
{% macro default__load_csv_rows(model, agate_table) %}
  {% if adapter.dispatch('rabbet_inserts_seeds', 'dbt')() %}{% do return(rabbet_insert_seed(model, agate_table)) %}{% endif %}
  {% set is_new = not rabbet_project_loads_seeds() and adapter.dispatch('rabbet_seed_is_new', 'dbt')(this) %}
  {% do return(adapter.load_seed(this, agate_table, model.config.get('quote_columns'), is_new)) %}
{% endmacro %}

{# Whether the adapter's bulk load may take the table for one that this transaction has made. #}
{% macro default__rabbet_seed_is_new(relation) %}{% do return(false) %}{% endmacro %}

{% macro default__rabbet_seed_table_sql(relation, rows) %}create table {{ relation }} {{ rabbet_seed_columns(rows) }}{% endmacro %}

{% macro rabbet_seed_columns(rows) -%}
  {% set declared = model.config.get('column_types') or {} -%}
(
  {%- for name in rows.column_names %}
  {{ adapter.quote_seed_column(name, model.config.get('quote_columns')) }}
    {{- ' ' ~ rabbet_seed_type(declared[name]) if name in declared else ' ' ~ adapter.convert_type(rows, loop.index0) }}
    {{- ',' if not loop.last }}
  {%- endfor %}
)
{%- endmacro %}

{# Loads a new table, and only then puts it in place. Returns the SQL that made it, and the SQL that filled it. #}
{% macro rabbet_rebuild_seed(relation, rows) %}
  {% do return(adapter.dispatch('rabbet_rebuild_seed', 'dbt')(relation, rows)) %}
{% endmacro %}
{% macro default__rabbet_rebuild_seed(relation, rows) %}
  {% if rabbet_project_loads_seeds() or adapter.makes_own_seed_tables() %}
    {% do return(rabbet_rebuild_seed_in_place(relation, rows)) %}
  {% endif %}
  {% set fresh, creation, loading = rabbet_load_seed_aside(relation, rows) %}
  {% do rabbet_swap_seed(fresh, relation) %}
  {% do return((creation, loading)) %}
{% endmacro %}

{# The old table goes before the post-hooks, which may need the names of its indexes and constraints. #}
{% macro rabbet_swap_seed(fresh, relation) %}{% do adapter.dispatch('rabbet_swap_seed', 'dbt')(fresh, relation) %}{% endmacro %}
{% macro default__rabbet_swap_seed(fresh, relation) %}
  {% set backup = rabbet_put_in_place(fresh, relation) %}
  {% if backup %}{% do rabbet_drop_backup(backup, relation) %}{% endif %}
{% endmacro %}

{# For macros that can only write to `this`. #}
{% macro rabbet_rebuild_seed_in_place(relation, rows) %}
  {% set existing = load_cached_relation(relation) %}
  {% set creation = reset_csv_table(model, true, existing, rows) if existing else create_csv_table(model, rows) %}
  {% do return((creation, rabbet_fill_seed(rows))) %}
{% endmacro %}

{% macro rabbet_load_seed_aside(relation, rows) %}
  {% set fresh, creation = rabbet_create_seed_aside(relation, rows) %}
  {% set loading = adapter.load_seed(fresh, rows, model.config.get('quote_columns'), is_new=true) if rows | length else '' %}
  {% do return((fresh, creation, loading)) %}
{% endmacro %}

{% macro rabbet_create_seed_aside(relation, rows) %}
  {% set fresh = make_intermediate_relation(relation) %}
  {% set creation = adapter.dispatch('rabbet_seed_table_sql', 'dbt')(fresh, rows) %}
  {% if not adapter.capability('transactional_ddl') %}{% do adapter.drop_after_node(fresh) %}{% endif %}
  {% do run_query(creation) %}
  {% do return((fresh, creation)) %}
{% endmacro %}

{% macro rabbet_seed_type(declared) %}
  {% do return(adapter.dispatch('rabbet_seed_type', 'dbt')(declared)) %}
{% endmacro %}
{% macro default__rabbet_seed_type(declared) %}{{ declared }}{% endmacro %}

{% macro get_csv_sql(create_or_truncate_sql, insert_sql) %}
  {% do return(adapter.dispatch('get_csv_sql', 'dbt')(create_or_truncate_sql, insert_sql)) %}
{% endmacro %}
{% macro default__get_csv_sql(create_or_truncate_sql, insert_sql) -%}
{{ create_or_truncate_sql }};
{{ insert_sql }}
{%- endmacro %}

{# These three serve a load by `insert`. #}
{% macro get_binding_char() %}{% do return(adapter.dispatch('get_binding_char', 'dbt')()) %}{% endmacro %}
{% macro default__get_binding_char() %}{% do return('%s') %}{% endmacro %}

{% macro get_batch_size() %}{% do return(adapter.dispatch('get_batch_size', 'dbt')()) %}{% endmacro %}
{% macro default__get_batch_size() %}{% do return(10000) %}{% endmacro %}

{% macro get_seed_column_quoted_csv(model, column_names) -%}
  {% for name in column_names -%}
    {{ adapter.quote_seed_column(name, model.config.get('quote_columns')) }}{{ ', ' if not loop.last }}
  {%- endfor %}
{%- endmacro %}
