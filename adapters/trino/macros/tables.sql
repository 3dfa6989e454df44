{# Creating and replacing tables. `create table … as` is atomic, and nothing else is. #}

{% macro trino__create_table_as(temporary, relation, sql, on_exists=none) -%}
  {% set has_contract = rabbet_has_contract() -%}
  {% if has_contract %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
{{ rabbet_sql_header() }}
create {{ 'or replace ' if on_exists == 'replace' }}table {{ 'if not exists ' if on_exists == 'skip' }}{{ relation }}
  {{- ' ' ~ get_table_columns_and_constraints() if has_contract and not temporary }}
  {{- ' ' ~ comment(model.get('description')) if not temporary }}
{{ properties(temporary) }}
  {%- if has_contract and not temporary %};
insert into {{ relation }} (
{{ get_select_subquery(sql) }}
  {%- else %} as (
{{ sql }}
  {%- endif %}
)
{%- endmacro %}

{% macro comment(comment) -%}
  {{ 'comment ' ~ rabbet_literal(comment) if comment and (config.get('persist_docs') or {}).get('relation') }}
{%- endmacro %}

{# The values are SQL. A scratch table lies beside the table's own location, and never in it. #}
{% macro properties(temporary=false) -%}
  {% set all = dict(config.get('properties') or {}) -%}
  {% if config.get('catalog_name') %}{% do rabbet_unsupported('`catalog_name`') %}{% endif -%}
  {% for name, setting in [('format', 'file_format'), ('type', 'table_format')] if config.get(setting) -%}
    {% if all.get(name) %}{% do exceptions.raise_compiler_error('set `%s` or `properties.%s`, not both' % (setting, name)) %}{% endif -%}
    {% do all.update({name: rabbet_literal(config.get(setting))}) -%}
  {% endfor -%}
  {% if config.get('storage_uri') %}{% do all.setdefault('location', rabbet_literal(config.get('storage_uri'))) %}{% endif -%}
  {% if temporary and all.get('location') -%}
    {% set unique = modules.datetime.datetime.now().strftime('%H%M%S%f') -%}
    {% do all.update(location="%s__dbt_tmp%s'" % ((all.location | trim).rstrip("/'"), unique)) -%}
  {% endif -%}
  {% for name, value in all.items() %}{{ 'with (' if loop.first else ', ' }}{{ name }} = {{ value }}{{ ')' if loop.last }}{% endfor %}
{%- endmacro %}

{% macro trino_on_table_exists() %}
  {% set mode = config.get('on_table_exists') or 'rename' %}
  {% set modes = ['rename', 'drop', 'replace'] + (['skip'] if config.get('materialized') == 'table' else []) %}
  {% if mode not in modes %}{% do exceptions.warn('`on_table_exists` cannot be `%s` for %s, so it is `rename`.' % (mode, model.name)) %}{% endif %}
  {% do return(mode if mode in modes else 'rename') %}
{% endmacro %}

{% macro trino__rabbet_rebuild(relation, select) %}
  {% set existing = load_cached_relation(relation) %}
  {% set mode = trino_on_table_exists() if relation.is_table else 'rename' %}
  {% if relation.is_view and existing and not existing.is_view %}
    {# Not every catalog can rename a view. So the table goes once the view is known to compile. #}
    {% do adapter.drop_relation(rabbet_build_aside(relation, select)) %}
    {% set mode = 'drop' %}
  {% elif existing and mode == 'rename' and not relation.is_view and not (existing.is_view and relation.is_table) %}
    {% do return(rabbet_put_in_place(rabbet_build_aside(relation, select), relation)) %}
  {% elif existing and existing.is_table and mode == 'skip' %}
    {% do store_raw_result('main', 'skip ' ~ relation, 'skip', -1) %}
    {% do return(none) %}
  {% endif %}

  {% set replaces = existing and existing.is_table and mode == 'replace' %}
  {% if replaces and rabbet_has_contract() %}
    {# The table is emptied before it is filled, so its rows are made and checked first. #}
    {% set select = 'select * from ' ~ trino_checked_rows(relation, select) %}
  {% elif existing and not replaces and not (existing.is_view and relation.is_view) %}
    {% if mode != 'drop' %}{% do validate_sql(select) %}{% endif %}
    {% do adapter.drop_relation(existing) %}
  {% endif %}
  {% set is_filled_later = relation.is_table and rabbet_has_contract() and not replaces %}
  {% if is_filled_later %}{% do adapter.drop_after_node(relation) %}{% endif %}
  {% call statement('main') -%}
    {{ trino__create_table_as(false, relation, select, 'replace') if replaces else get_create_sql(relation, select) }}
  {%- endcall %}
  {% if is_filled_later %}{% do adapter.keep_after_node(relation) %}{% endif %}
  {% do return(none) %}
{% endmacro %}

{% macro trino_checked_rows(relation, select) %}
  {% set staged = make_temp_relation(relation) %}
  {% do get_assert_columns_equivalent(select) %}
  {% do adapter.drop_after_node(staged) %}
  {% do run_query('create table %s %s %s' % (staged, get_table_columns_and_constraints(), properties(true))) %}
  {% do run_query('%s\ninsert into %s (\n%s\n)' % (rabbet_sql_header(), staged, get_select_subquery(select))) %}
  {% do return(staged) %}
{% endmacro %}

{% macro trino__rabbet_configure_session() %}
  {% set tags, headers = config.get('client_tags'), config.get('http_headers') %}
  {% if tags is not none or headers is not none %}
    {% do adapter.reset_after_node() %}
    {% do adapter.call_service('configure', client_tags=tags, http_headers=headers) %}
  {% endif %}
{% endmacro %}
