{% materialization dictionary, adapter='clickhouse' %}
  {% set existing, relation = load_cached_relation(this), this.incorporate(type='dictionary') %}
  {% do rabbet_begin(relation) %}
  {% set is_other = existing and existing.type != 'dictionary' %}
  {% set fresh = make_intermediate_relation(relation) if is_other else relation %}
  {% call statement('main') %}{{ clickhouse__get_create_dictionary_as_sql(fresh, on_cluster_clause(relation), sql) }}{% endcall %}
  {% if is_other %}
    {% do adapter.drop_relation(existing) %}
    {% do run_query('rename dictionary %s to %s%s' % (fresh, relation, on_cluster_clause(relation))) %}
  {% endif %}
  {% do rabbet_publish(relation, existing, rebuilt=true) %}
  {% do run_hooks(post_hooks) %}
  {% do return(rabbet_commit(relation)) %}
{% endmaterialization %}

{% macro clickhouse__get_create_dictionary_as_sql(relation, cluster_clause, sql) -%}
create or replace dictionary {{ relation }}{{ cluster_clause }} (
  {%- for name, type in config.require('fields') %}
  {{ name }} {{ type }}{{ ',' if not loop.last }}
  {%- endfor %}
)
{{ primary_key_clause('primary key') }}
source({{ http_source() if config.get('source_type') == 'http' else clickhouse_source(sql) }})
layout({{ config.require('layout') }})
  {%- for name in ['lifetime', 'range'] if config.get(name) is not none %}
{{ name }}({{ config.get(name) }})
  {%- endfor %}
{%- endmacro %}

{% macro http_source() -%}
  http(url {{ rabbet_literal(config.require('url')) }} format {{ rabbet_literal(config.require('format')) }})
{%- endmacro %}

{# No macro sees the profile's password. The connection puts it in place of `rabbet_profile_password`. #}
{% macro clickhouse_source(sql) -%}
  {% set given = dict(dict(user=target.user, database=target.database), **(config.get('connection_overrides') or {})) -%}
clickhouse(
  {{- 'password rabbet_profile_password' if 'password' not in given else 'password ' ~ rabbet_literal(given.password) if given.password }}
  {%- for key, value in [
    ('user', given.user), ('db', given.database), ('table', config.get('table')) if config.get('table') else ('query', sql),
    ('update_field', config.get('update_field')),
  ] if value %} {{ key }} {{ rabbet_literal(value) }}{% endfor %}
  {{- ' update_lag ' ~ config.get('update_lag') if config.get('update_lag') is not none }})
{%- endmacro %}
