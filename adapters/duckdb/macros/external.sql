{# Writes the model to a file, or a folder of them, and leaves a view that reads it. #}
{% materialization external, adapter='duckdb', supported_languages=['sql', 'python'] %}
  {% if config.get('plugin') or config.get('glue_register') %}{% do rabbet_unsupported('a Python plugin') %}{% endif %}
  {% set existing = load_cached_relation(this) %}
  {% set relation = this.incorporate(type='view') %}
  {% set staged = make_temp_relation(this.incorporate(type='table')) %}
  {% do rabbet_begin(relation) %}

  {# Staged first, so that a query that fails halfway leaves the earlier file. #}
  {% do adapter.stage(create_table_as(true, staged, rabbet_model_select(relation)), staged) %}
  {% set columns = get_list_of_column_names(adapter.get_exact_columns(staged)) %}
  {% set file = duckdb_external_file(relation, config, columns) %}
  {% set is_padded = not file.keeps_columns and not run_query('select 1 from %s limit 1' % staged) | length %}
  {% if is_padded %}{% do run_query('insert into %s default values' % staged) %}{% endif %}
  {% do write_to_file(staged, file.path, file.write_options) %}
  {% do adapter.unstage(staged) %}

  {% do rabbet_rebuild(relation, duckdb_read_external(file, is_padded)) %}
  {% do run_hooks(post_hooks) %}
  {% do rabbet_publish(relation, existing, rebuilt=true) %}
  {% do return(rabbet_commit(relation)) %}
{% endmaterialization %}

{% macro write_to_file(relation, location, options) %}
  {% do run_query('copy %s to %s (%s)' % (relation, rabbet_literal(location), options)) %}
{% endmacro %}

{% macro render_write_options(config) %}
  {% set given, options = config.get('options') or {}, {} %}
  {% if given is not mapping %}{% do exceptions.raise_compiler_error('`options` must be a mapping') %}{% endif %}
  {% for name, value in given.items() %}
    {% do options.update({name: render(value) if value is string else value}) %}
  {% endfor %}
  {% for name in ['format', 'delimiter'] if config.get(name) %}{% do options.update({name: render(config.get(name))}) %}{% endfor %}
  {% do return(options) %}
{% endmacro %}

{% macro duckdb_external_file(relation, config, columns=[]) %}
  {% set location = config.get('location') or external_location(relation, config) | trim %}
  {% do return(duckdb_file_at(render(location), render_write_options(config), config, columns)) %}
{% endmacro %}

{# `files` is the pattern to read, where the caller has its own. #}
{% macro duckdb_file_at(location, options, config={}, columns=[], files=none) %}
  {% set read_options = {} %}
  {% for format in ['csv', 'json', 'parquet'] %}{% do read_options.update({format: config.get(format ~ '_read_options')}) %}{% endfor %}
  {% do return(adapter.external_file(
    {'location': location, 'stem': '', 'write_options': options, 'read_options': read_options, 'columns': columns, 'files': files}
  )) %}
{% endmacro %}

{# A file that cannot tell its columns without a row is padded with one row of nulls, which the view leaves out. #}
{% macro duckdb_read_external(file, is_padded) %}select * from {{ file.reader }}{{ ' limit 0' if is_padded }}{% endmacro %}

{% macro external_location(relation, config) -%}
  {{ adapter.external_file({
    'stem': target.external_root ~ '/' ~ relation.identifier, 'write_options': render_write_options(config), 'read_options': {}, 'columns': [],
  }).path if execute }}
{%- endmacro %}

{% macro location_exists(location) %}
  {% do return(execute and run_query('select 1 from glob(%s) limit 1' % rabbet_literal(location)) | length > 0) %}
{% endmacro %}

{# For `on-run-start` on an in-memory database: makes the views of the external models that the selection reads. #}
{% macro register_upstream_external_models() -%}
  {% set parents = [] -%}
  {% for id in selected_resources if execute and id in graph.nodes -%}
    {% do parents.extend(graph.nodes[id].depends_on.nodes) -%}
  {% endfor -%}
  {% for id in parents | unique(case_sensitive=true) if id in graph.nodes and id not in selected_resources -%}
    {% set node = graph.nodes[id] -%}
    {% if node.config.materialized == 'external' -%}
      {% set relation = api.Relation.create(node.database, node.schema, node.alias, 'view') -%}
      {% set file = duckdb_external_file(relation, node.config) -%}
      {% set rows = [] if file.keeps_columns else run_query('select * from %s limit 2' % file.reader) -%}
      {% set is_padded = rows | length == 1 and not rows[0].values() | reject('none') | list -%}
      {% do adapter.create_schema(relation) -%}
      {% do run_query('create or replace view %s as %s' % (relation, duckdb_read_external(file, is_padded))) -%}
    {% endif -%}
  {% endfor %}
{%- endmacro %}
