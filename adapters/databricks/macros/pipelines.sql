{#
  Materialized views and streaming tables, which a pipeline of Databricks' own keeps up to date.
  Neither can be renamed, so neither is built aside.
#}

{% materialization materialized_view, adapter='databricks' %}
  {% do return(databricks_build_pipeline(this.incorporate(type='materialized_view'))) %}
{% endmaterialization %}

{% materialization streaming_table, adapter='databricks' %}
  {% do return(databricks_build_pipeline(this.incorporate(type='streaming_table'))) %}
{% endmaterialization %}

{% macro databricks_build_pipeline(relation) %}
  {% do databricks_need_unity(relation, 'a ' ~ databricks_kind(relation)) %}
  {% set existing, select = load_cached_relation(relation), adapter.clean_sql(sql) %}
  {% set is_kept = existing and existing.type == relation.type and not should_full_refresh() %}
  {% set kinds = ['row_filter', 'mask'] + (['definition'] if relation.is_materialized_view else []) + databricks_tag_kinds() %}
  {% set held = databricks_lookup(existing, kinds) if existing and not existing.is_view else {} %}
  {% set changes = databricks_pipeline_changes(relation, select, held) if is_kept else {} %}
  {% set policy = config.get('on_configuration_change') or 'apply' %}
  {% if changes.values() | select | list and policy != 'apply' %}{% do return(rabbet_decline_changes(relation, policy)) %}{% endif %}

  {% set is_rebuilt = not is_kept or changes.partitions or (changes.definition and relation.is_materialized_view) %}
  {% for name in databricks_unwanted_policies(relation, held, {})[1] %}
    {% set problem = '%s has %s, which the config lacks' % (relation, name) %}
    {% if is_rebuilt %}{% do exceptions.raise_compiler_error(problem ~ ', so a rebuild would lose it. Add it to the config, or drop it.') %}{% endif %}
    {% do exceptions.warn(problem ~ '. It stays until you drop it.') %}
  {% endfor %}
  {% do rabbet_begin(relation) %}
  {% if is_rebuilt %}
    {% do databricks_replace_pipeline(relation, existing, select, changes.get('partitions')) %}
  {% else %}
    {% do databricks_update_pipeline(relation, select, changes) %}
  {% endif %}
  {% do apply_grants(relation, config.get('grants'), existing is not none) %}
  {% do run_hooks(post_hooks) %}
  {% do return(rabbet_commit(relation)) %}
{% endmacro %}

{% macro databricks_replace_pipeline(relation, existing, select, has_new_partitions) %}
  {% set is_in_the_way = existing and not (existing.is_materialized_view and relation.is_materialized_view and not has_new_partitions) %}
  {# Its columns are read first, so that a query which cannot run costs the old relation nothing. #}
  {% set columns = databricks_pipeline_columns(relation, select) if is_in_the_way or model.columns else '' %}
  {% set backup = make_backup_relation(existing, 'table') if is_in_the_way and existing.is_table else none %}
  {% if backup %}
    {% do adapter.rename_relation(existing, backup) %}
  {% elif is_in_the_way %}
    {% do adapter.drop_relation(existing) %}
  {% endif %}
  {% set verb = 'create or replace' if relation.is_materialized_view else 'create' %}
  {% call statement('main') %}{{ databricks_pipeline_sql(verb, relation, columns, databricks_schedule(), select) }}{% endcall %}
  {% do drop_relation_if_exists(backup) %}
  {% do databricks_set_tags(relation, {}) %}
{% endmacro %}

{# A new policy is in force before the rows come. Databricks itself refreshes what has `every` or `on_update`. #}
{% macro databricks_update_pipeline(relation, select, changes) %}
  {% for statement in changes.alterations %}{% do run_query(statement) %}{% endfor %}
  {% if changes.definition %}
    {% set columns = databricks_pipeline_columns(relation, select) if model.columns else '' %}
    {% call statement('main') %}{{ databricks_pipeline_sql('create or refresh', relation, columns, databricks_schedule(), select) }}{% endcall %}
  {% elif databricks_schedule().startswith(('schedule every', 'trigger')) %}
    {% do store_raw_result('main', 'skip ' ~ relation, 'skip', -1) %}
  {% else %}
    {% call statement('main') %}refresh {{ databricks_kind(relation) }} {{ relation }}{% endcall %}
  {% endif %}
{% endmacro %}

{% macro databricks_pipeline_sql(verb, relation, columns, schedule, select) -%}
  {% do databricks_prepare_statement() -%}
  {% set properties = databricks_texts(config.get('tblproperties'), 'tblproperties') -%}
{{ verb }} {{ databricks_kind(relation) }} {{ relation }}
{{ [
  columns, databricks_row_filter_clause(), partition_cols('partitioned by'), liquid_clustered_cols(),
  'comment ' ~ rabbet_literal(model.description) if model.description else '',
  'tblproperties ' ~ databricks_pairs(properties) if properties else '', schedule,
] | map('trim') | select | join('\n') }}
as
{{ select }}
{%- endmacro %}

{% macro databricks__get_create_materialized_view_as_sql(relation, sql) -%}
  {% set select = adapter.clean_sql(sql) -%}
  {% set columns = databricks_pipeline_columns(relation, select) if model.columns else '' -%}
  {{ databricks_pipeline_sql('create or replace', relation, columns, databricks_schedule(), select) }}
{%- endmacro %}

{# Comments, masks and constraints can be declared only with the columns. Outside a pipeline, no query reads a stream. #}
{% macro databricks_pipeline_columns(relation, select) %}
  {% set batch = modules.re.sub('(?i)\\b(from|join)(\\s+)stream\\b(?=\\s*[\\w`(])', '\\1\\2', select) %}
  {% set rows = dbt.default__make_temp_relation(relation, '_rows').incorporate(type='view') %}
  {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(batch) %}{% endif %}
  {% do run_query(get_create_table_as_sql(true, rows, batch)) %}
  {% set lines = databricks_column_lines(rows, databricks_declared_masks(), has_comments=true) %}
  {% for constraint in databricks_constraints().named %}
    {% if constraint.type == 'check' %}{% do rabbet_unsupported('a `check` constraint on a ' ~ databricks_kind(relation)) %}{% endif %}
    {% do lines.append('constraint %s %s' % (adapter.quote(constraint.name), constraint.clause)) %}
  {% endfor %}
  {% do return('(\n  %s\n)' % (lines | join(',\n  '))) %}
{% endmacro %}

{# Whether the `partitions` or the rest of the `definition` differ from the config, and the `alterations` that it asks for. #}
{% macro databricks_pipeline_changes(relation, select, held) %}
  {% set described, properties = databricks_describe(relation), databricks_held_properties(relation) %}
  {% set query = adapter.clean_sql(held.definition[0].value if held.get('definition') else described.details.get('View Text') or '') %}
  {% set alterations = [] %}
  {% for change in databricks_missing_policies(held) + databricks_schedule_changes(described.details.get('Refresh Schedule')) %}
    {% do alterations.append('alter %s %s %s' % (databricks_kind(relation), relation, change)) %}
  {% endfor %}
  {% do return({
    'partitions': databricks_bare(rabbet_as_list(config.get('partition_by')) | join(',')) != databricks_bare(described.partitions | join(',')),
    'definition': select not in [query, query[1:-1] | trim if query.startswith('(') else query]
      or databricks_differing(databricks_texts(config.get('tblproperties'), 'tblproperties'), properties) | length > 0
      or databricks_clustering_change(properties) is not none
      or (config.persist_relation_docs() and (model.description or '') != (described.details.get('Comment') or '')),
    'alterations': alterations + databricks_tag_statements(relation, held),
  }) %}
{% endmacro %}
