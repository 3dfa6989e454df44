{#
  Asynchronous materialized views. A new definition is built and refreshed aside, and only then takes the name.
  Doris rewrites a view's query, so a digest in its comment tells whether the model has changed.
#}

{% materialization materialized_view, adapter='doris' %}
  {% set existing, relation = load_cached_relation(this), this.incorporate(type='materialized_view') %}
  {% set view = doris_view_settings() %}
  {% set is_kept = existing and existing.is_materialized_view and not should_full_refresh() %}
  {% set shown = run_query('show create materialized view ' ~ existing)[0][1] if is_kept else '' %}
  {% set is_same, policy = doris_definition_mark(view, sql) in shown, config.get('on_configuration_change') or 'apply' %}
  {% if is_kept and not is_same and 'dbt-doris:deployment-pending=' not in shown and policy != 'apply' %}
    {% do return(rabbet_decline_changes(relation, policy)) %}
  {% endif %}

  {% do rabbet_begin(relation) %}
  {% if not is_same %}
    {% set fresh = make_intermediate_relation(relation) %}
    {% do adapter.drop_after_node(fresh) %}
    {% do doris_run_and_wait(fresh, get_create_materialized_view_as_sql(fresh, sql), refreshes=view.build_mode == 'immediate') %}
    {% do rabbet_put_in_place(fresh, relation) %}
  {% elif view.refresh_trigger == 'manual' %}
    {% do doris_run_and_wait(relation, refresh_materialized_view(relation), refreshes=true) %}
  {% else %}
    {% do store_raw_result('main', 'skip ' ~ relation, 'skip', -1) %}
  {% endif %}
  {% do apply_grants(relation, config.get('grants')) %}
  {% do run_hooks(post_hooks) %}
  {% do return(rabbet_commit(relation)) %}
{% endmaterialization %}

{% macro doris_view_settings() %}
  {% set view = {
    'schedule': config.get('refresh_schedule') or {},
    'partition': rabbet_as_list(config.get('partition_by')) | map('trim') | join(', '),
    'buckets': config.get('buckets', 'auto') | string | trim | lower,
    'properties': dict(config.get('properties') or {}),
  } %}
  {% for name in ['duplicate_key', 'distributed_by'] %}
    {% do view.update({name: rabbet_as_list(config.get(name)) | map('trim') | list}) %}
  {% endfor %}
  {% for name, choices in {
    'build_mode': ['immediate', 'deferred'],
    'refresh_method': ['auto', 'complete'],
    'refresh_trigger': ['schedule'] if view.schedule else ['manual', 'commit'],
    'distribution_type': ['hash'] if view.distributed_by else ['random'],
  }.items() %}
    {% do view.update({name: (config.get(name) or choices[0]) | trim | lower}) %}
    {% if view[name] not in choices %}
      {% do exceptions.raise_compiler_error(
        "with this model's other configs, `%s` must be %s, and not `%s`" % (name, choices | join(' or '), view[name])
      ) %}
    {% endif %}
  {% endfor %}
  {% if view.schedule and (view.schedule.get('interval') is not integer or view.schedule.get('unit') | trim | lower not in ['minute', 'hour', 'day', 'week']) %}
    {% do exceptions.raise_compiler_error('`refresh_schedule` needs a whole `interval`, and a `unit` of minute, hour, day or week') %}
  {% endif %}
  {% if config.get('replication_num') %}{% do view.properties.update(replication_num=config.get('replication_num')) %}{% endif %}
  {% do return(view) %}
{% endmacro %}

{% macro doris__get_create_materialized_view_as_sql(relation, sql) -%}
  {% set view = doris_view_settings() -%}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(sql) %}{% endif -%}
  {% set description = model.description ~ ' ' if model.description and config.persist_relation_docs() else '' -%}
{{ rabbet_sql_header() }}
create materialized view {{ relation }}{{ doris_described_columns(sql) }}
build {{ view.build_mode }} refresh {{ view.refresh_method }} on {{ view.refresh_trigger }}
  {%- if view.schedule %} every {{ view.schedule.interval }} {{ view.schedule.unit }}{% endif %}
  {{- ' starts ' ~ rabbet_literal(view.schedule.start_time) if view.schedule.get('start_time') }}
  {{- '\nduplicate key (%s)' % get_quoted_csv(view.duplicate_key) if view.duplicate_key }}
comment {{ rabbet_literal(description ~ doris_definition_mark(view, sql)) }}
  {{- '\npartition by (%s)' % view.partition if view.partition }}
distributed by {{ 'hash (%s)' % get_quoted_csv(view.distributed_by) if view.distributed_by else 'random' }} buckets {{ view.buckets }}
{{ doris_properties(dict(view.properties, **doris_replication(config))) }}
as {{ sql }}
{% endmacro %}

{% macro doris__refresh_materialized_view(relation) %}refresh materialized view {{ relation }} {{ doris_view_settings().refresh_method }}{% endmacro %}

{# In the format of dbt-for-apache-doris, so that neither tool rebuilds the other's view. #}
{% macro doris_definition_mark(view, sql) %}
  {% set documented = [] %}
  {% for name, column in model.columns | dictsort if column.description and config.persist_column_docs() %}
    {% do documented.extend([name, 'quoted', column.description] if column.get('quote') else [name | lower, 'unquoted', column.description]) %}
  {% endfor %}
  {% do return('dbt-doris:definition-hash=' ~ local_md5(doris_with_lengths([
    sql | trim, view.build_mode, view.refresh_method, view.refresh_trigger,
    view.schedule.get('interval', ''), view.schedule.get('unit', '') | trim | lower, view.schedule.get('start_time', ''),
    doris_with_lengths(view.duplicate_key), view.partition, view.distribution_type, doris_with_lengths(view.distributed_by),
    view.buckets, doris_with_lengths(view.properties | dictsort | map('list') | sum(start=[])),
    model.description if config.persist_relation_docs() else '', doris_with_lengths(documented),
  ]))) %}
{% endmacro %}

{% macro doris_with_lengths(values) %}{% for text in values | map('string') %}{{ text | length }}:{{ text }}{% endfor %}{% endmacro %}

{# A refresh goes on as a task after its statement returns. #}
{% macro doris_run_and_wait(relation, sql, refreshes) %}
  {% set waits = refreshes and config.get('wait_for_refresh', true) %}
  {% set timeout, pause = config.get('refresh_wait_timeout', 300) | int, [config.get('refresh_poll_interval', 1) | int, 1] | max %}
  {% set tasks = "select TaskId, Status, ErrorMsg from tasks('type'='mv') where MvDatabaseName = %s and MvName = %s order by CreateTime desc"
                 % (rabbet_literal(relation.schema), rabbet_literal(relation.identifier)) %}
  {% set earlier = run_query(tasks).rows | map(attribute=0) | list if waits else [] %}
  {% call statement('main') %}{{ sql }}{% endcall %}
  {% if not waits %}{% do return(none) %}{% endif %}
  {% for _ in range(0, timeout + pause, pause) %}
    {% set task = run_query(tasks).rows | rejectattr(0, 'in', earlier) | list %}
    {% if task and task[0][1] == 'SUCCESS' %}{% do return(none) %}{% endif %}
    {% if task and task[0][1] in ['FAILED', 'CANCELED'] %}
      {% do exceptions.raise_database_error('Doris gave up refreshing %s: %s' % (this, task[0][2] or task[0][1])) %}
    {% endif %}
    {% do run_query('select sleep(%s)' % pause) %}
  {% endfor %}
  {% do exceptions.raise_database_error('Doris did not refresh %s in %s seconds. Raise `refresh_wait_timeout`.' % (this, timeout)) %}
{% endmacro %}
