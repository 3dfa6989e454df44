{# Snowflake keeps a dynamic table fresh by itself, so a run only brings its settings in line with the config. #}

{% materialization dynamic_table, adapter='snowflake' %}
  {% set existing = load_cached_relation(this) %}
  {% set relation = this.incorporate(type='dynamic_table') %}
  {% set wanted = snowflake_dynamic_settings() %}
  {% set is_kept = existing and existing.is_dynamic_table and not should_full_refresh() %}
  {% set changes = snowflake_dynamic_changes(existing, wanted) if is_kept else {} %}
  {% set policy = config.get('on_configuration_change') or 'apply' %}
  {% if changes and policy != 'apply' %}
    {% set complain = exceptions.warn if policy == 'continue' else exceptions.raise_fail_fast_error %}
    {% do complain('The config of `%s` has changed, and `on_configuration_change` is `%s`' % (relation, policy)) %}
    {% set changes = {} %}
  {% endif %}
  {% set rebuilt = not is_kept or 'refresh_mode' in changes or 'transient' in changes %}

  {% do rabbet_begin(relation) %}
  {% set backup = rabbet_rebuild(relation, sql) if rebuilt else none %}
  {% if changes and not rebuilt %}
    {% call statement('main') %}{{ snowflake_alter_dynamic_sql(relation, changes) }}{% endcall %}
  {% elif not rebuilt %}
    {% do store_raw_result('main', 'skip ' ~ relation, 'skip', -1) %}
  {% endif %}
  {% if rebuilt or changes %}{% do rabbet_publish(relation, existing, rebuilt) %}{% endif %}
  {% if wanted.scheduler == 'DISABLE' %}{% do run_query(snowflake__refresh_dynamic_table(relation)) %}{% endif %}
  {% do run_hooks(post_hooks) %}
  {% do return(rabbet_commit(relation, backup)) %}
{% endmaterialization %}

{% macro snowflake__refresh_dynamic_table(relation) %}alter dynamic table {{ relation }} refresh{% endmacro %}

{# The config, under the names that `show dynamic tables` has. #}
{% macro snowflake_dynamic_settings() %}
  {% set lag, warehouse = config.get('target_lag'), config.get('refresh_warehouse') or config.get('snowflake_warehouse') %}
  {% set scheduler = (config.get('scheduler') or ('enable' if lag else 'disable')) | upper %}
  {% if not warehouse %}{% do exceptions.raise_compiler_error('a dynamic table needs a `snowflake_warehouse`') %}{% endif %}
  {% if scheduler != ('ENABLE' if lag else 'DISABLE') %}
    {% do exceptions.raise_compiler_error('`scheduler` must be `ENABLE` with a `target_lag`, and `DISABLE` without one') %}
  {% endif %}
  {% set initializing = config.get('snowflake_initialization_warehouse') %}
  {% do return(dict(
    target_lag=lag, warehouse=warehouse, scheduler=scheduler, refresh_mode=(config.get('refresh_mode') or 'auto') | upper,
    initialization_warehouse=initializing if snowflake_comparable('initialization_warehouse', initializing) else none,
    cluster_by=rabbet_as_list(config.get('cluster_by')) | join(', '), immutable_where=config.get('immutable_where'),
  )) %}
{% endmacro %}

{% macro snowflake__get_create_dynamic_table_as_sql(relation, sql) -%}
  {% set wanted, is_iceberg = snowflake_dynamic_settings(), snowflake_wants_iceberg(config) -%}
  {% set is_transient = config.get('transient', adapter.behavior.snowflake_default_transient_dynamic_tables.no_warn) and not is_iceberg -%}
{{ rabbet_sql_header() }}
create or replace {{ 'transient ' if is_transient }}dynamic {{ 'iceberg ' if is_iceberg }}table {{ relation }}
  {% for name in ['target_lag', 'warehouse', 'initialization_warehouse', 'refresh_mode', 'scheduler'] if wanted[name] -%}
    {{ snowflake_dynamic_setting(name, wanted[name]) }} {% endfor -%}
  initialize = {{ (config.get('initialize') or 'on_create') | upper }}
  {{- snowflake_iceberg_clauses(['iceberg_version']) if is_iceberg }}
  {{- ' cluster by (%s)' % wanted.cluster_by if wanted.cluster_by }}
  {{- ' copy grants' if config.get('copy_grants') }}{{ snowflake_governance() }}
  {{- ' immutable where (%s)' % wanted.immutable_where if wanted.immutable_where }} as (
{{ sql }}
)
{%- endmacro %}

{% macro snowflake_dynamic_setting(name, value) -%}
  {{ name }} = {{ rabbet_literal(value) if name in ['target_lag', 'scheduler'] else value }}
{%- endmacro %}

{# Those of the `wanted` settings that the table does not have. #}
{% macro snowflake_dynamic_changes(existing, wanted) %}
  {% set held, changes = snowflake_shown('dynamic tables', existing), {} %}
  {% do held.update(scheduler=held.get('scheduler') or ('ENABLE' if held.get('target_lag') else 'DISABLE')) %}
  {% for name, value in wanted.items() if snowflake_comparable(name, value) != snowflake_comparable(name, held.get(name)) %}
    {% if (name, value) not in [('target_lag', none), ('refresh_mode', 'AUTO')] %}{% do changes.update({name: value}) %}{% endif %}
  {% endfor %}
  {% set transient = config.get('transient') %}
  {% if transient is not none and not existing.is_iceberg_format and transient != (snowflake_shown('tables', existing).get('kind') == 'TRANSIENT') %}
    {% do changes.update(transient=transient) %}
  {% endif %}
  {% do return(changes) %}
{% endmacro %}

{% macro snowflake_shown(kind, relation) %}
  {% set shown = run_query('show %s like %s in schema %s' % (kind, rabbet_literal(relation.identifier), relation.without_identifier())) %}
  {% for row in shown.rows %}
    {% set cells = dict(zip(shown.column_names | map('lower'), row)) %}
    {% if cells.name == relation.identifier %}{% do return(cells) %}{% endif %}
  {% endfor %}
  {% do exceptions.raise_database_error('`show %s` does not list %s' % (kind, relation)) %}
{% endmacro %}

{# One spelling for a setting as a config has it and as Snowflake shows it. #}
{% macro snowflake_comparable(name, value) %}
  {% set text = (value or '') | string | trim %}
  {% if text | lower in ['', 'none'] %}{% do return('') %}{% endif %}
  {% set span = modules.re.fullmatch('(\\d+)\\s*(second|minute|hour|day)s?', text | lower) %}
  {% if name == 'target_lag' and span %}
    {% do return(span[1] | int * dict(second=1, minute=60, hour=3600, day=86400)[span[2]]) %}
  {% endif %}
  {% set inner = modules.re.fullmatch('(?is)(?:linear|immutable where)?\\s*\\((.*)\\)', text) %}
  {% set text = inner[1] if inner else text %}
  {% do return(text | trim if name == 'immutable_where' else text.replace('"', '').lower().split() | join) %}
{% endmacro %}

{% macro snowflake_alter_dynamic_sql(relation, changes) -%}
  {% set settings, steps = [], [] -%}
  {% for name, value in changes.items() -%}
    {% if name == 'cluster_by' -%}
      {% do steps.append('cluster by (%s)' % value if value else 'drop clustering key') -%}
    {% elif name == 'immutable_where' -%}
      {% do steps.append('set immutable where (%s)' % value if value else 'unset immutable where') -%}
    {% elif value -%}
      {% do settings.append(snowflake_dynamic_setting(name, value)) -%}
    {% else -%}
      {% do steps.append('unset ' ~ name) -%}
    {% endif -%}
  {% endfor -%}
  {% for step in (['set ' ~ settings | join(' ')] if settings else []) + steps %}
alter dynamic table {{ relation }} {{ step }};
  {%- endfor %}
{%- endmacro %}
