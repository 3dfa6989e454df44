{# Materialized views. Only `auto_refresh` can be altered. Any other change makes the view again. #}

{% macro redshift_view_settings() %}
  {% set spread = (config.get('dist') or 'even') | trim | lower %}
  {% do return({
    'diststyle': spread if spread in ['all', 'even', 'auto'] else 'key',
    'distkey': none if spread in ['all', 'even', 'auto'] else spread.strip('"'),
    'sortkey': rabbet_key_names(config.get('sort')) | map('lower') | list,
    'auto_refresh': config.get('auto_refresh') | lower in ['true', 'yes', 't'],
  }) %}
{% endmacro %}

{% macro redshift__get_create_materialized_view_as_sql(relation, sql) -%}
  {% set view = redshift_view_settings() -%}
create materialized view {{ relation }}
backup {{ 'no' if config.get('backup') | lower in ['false', 'no', 'f'] else 'yes' }}
diststyle {{ view.diststyle }}{{ ' distkey (%s)' % config.get('dist') if view.distkey }}
  {{- ' sortkey (%s)' % rabbet_as_list(config.get('sort')) | join(', ') if view.sortkey }}
auto refresh {{ 'yes' if view.auto_refresh else 'no' }}
as (
{{ sql }}
)
{%- endmacro %}

{# The names of the settings that differ. The catalog and `svv_mv_info` live on different nodes, so they are asked apart. #}
{% macro redshift__get_materialized_view_configuration_changes(existing_relation, new_config) %}
  {% set schema, name = rabbet_literal(existing_relation.schema | lower), existing_relation.identifier | lower %}
  {% set storage %}
select c.reldiststyle, a.attname, a.attisdistkey, a.attsortkeyord
from pg_class as c join pg_namespace as n on n.oid = c.relnamespace join pg_attribute as a on a.attrelid = c.oid
where n.nspname = {{ schema }} and rtrim(c.relname, '0123456789') = {{ rabbet_literal('mv_tbl__%s__' % name) }} and a.attnum > 0
order by a.attsortkeyord
  {% endset %}
  {% set columns = run_query(storage).rows %}
  {% set refreshes = run_query(
    'select autorefresh from svv_mv_info where database_name = current_database() and schema_name = %s and name = %s' % (schema, rabbet_literal(name))
  ) %}
  {% set wanted, changes = redshift_view_settings(), [] %}
  {% set held = {
    'diststyle': {0: 'even', 1: 'key', 8: 'all'}.get(columns[0][0], 'auto'),
    'sortkey': columns | selectattr(3) | map(attribute=1) | list,
  } if columns else {} %}
  {% if held.get('diststyle') == 'key' %}{% do held.update(distkey=columns | selectattr(2) | map(attribute=1) | first) %}{% endif %}
  {# With no key of the model's, Redshift may choose one itself. #}
  {% if not wanted.sortkey %}{% do held.pop('sortkey', none) %}{% endif %}
  {% for row in refreshes %}{% do held.update(auto_refresh=row[0] | trim | lower in ['t', 'true']) %}{% endfor %}
  {% for setting, value in held.items() if value != wanted[setting] %}{% do changes.append(setting) %}{% endfor %}
  {% do return(changes or none) %}
{% endmacro %}

{% macro redshift__get_alter_materialized_view_as_sql(relation, changes, sql, existing, backup, intermediate) -%}
  {% if changes == ['auto_refresh'] -%}
alter materialized view {{ relation }} auto refresh {{ 'yes' if redshift_view_settings().auto_refresh else 'no' }};
{{ refresh_materialized_view(relation) }}
  {%- else -%}
    {% do adapter.begin() -%}
    {% do adapter.drop_relation(existing) -%}
{{ get_create_sql(relation, sql) }}
  {%- endif %}
{%- endmacro %}
