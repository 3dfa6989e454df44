{#
  Bringing a table's properties, clustering and tags in line with its config. Properties and tags are only ever set,
  since the warehouse and other tools add their own. A model that is skipped comes to none of this.
#}

{% macro databricks__rabbet_maintain(relation, existing, rebuilt) %}
  {% set materialized = config.get('materialized') %}
  {% if materialized == 'snapshot' %}
    {% if not existing %}{% do databricks_add_constraints(relation) %}{% endif %}
    {% set kinds = databricks_tag_kinds() %}
    {% do databricks_set_tags(relation, databricks_lookup(relation, kinds) if existing and kinds else {}) %}
  {% endif %}
  {% if materialized in ['table', 'incremental', 'snapshot'] and relation.is_table %}{% do optimize(relation) %}{% endif %}
{% endmacro %}

{% macro databricks_apply_config_changes(relation) %}
  {% if not databricks_is_on('incremental_apply_config_changes', default=true) %}{% do return(none) %}{% endif %}
  {% set holds_contract = rabbet_has_contract() and not databricks_is_hive(relation) %}
  {% set held = databricks_lookup(relation, ['row_filter'] + databricks_tag_kinds() + (['mask'] if databricks_is_v2() else [])
                                            + (['nullable', 'key', 'key_column', 'parent'] if holds_contract else [])) %}
  {% set properties = databricks_held_properties(relation) %}

  {% set changed = databricks_differing(databricks_properties(), properties) %}
  {% if changed %}
    {% do run_query('alter table %s set tblproperties %s' % (relation, databricks_pairs(changed))) %}
  {% endif %}
  {% set clustering = databricks_clustering_change(properties) %}
  {% if clustering %}{% do run_query('alter table %s %s' % (relation, clustering)) %}{% endif %}
  {% do databricks_set_tags(relation, held) %}
  {% if holds_contract %}{% do databricks_change_constraints(relation, held, properties) %}{% endif %}
  {% do databricks_change_policies(relation, held, properties) %}
{% endmacro %}

{% macro databricks_held_properties(relation) %}
  {% set properties = {} %}
  {% for row in run_query('show tblproperties ' ~ relation) %}{% do properties.update({row[0]: row[1]}) %}{% endfor %}
  {% do return(properties) %}
{% endmacro %}

{# The warehouse takes `True` for `true`, and shows the latter. #}
{% macro databricks_differing(wanted, held) %}
  {% set differing = {} %}
  {% for key, value in wanted.items() if held.get(key) not in [value, value | lower if value in ['True', 'False'] else value] %}
    {% do differing.update({key: value}) %}
  {% endfor %}
  {% do return(differing) %}
{% endmacro %}

{# The clause that the table needs, or none. A managed Iceberg table shows its partitions as clustering. #}
{% macro databricks_clustering_change(properties) %}
  {% set wanted = config.get('liquid_clustered_by') or (config.get('partition_by') if databricks_file_format() == 'iceberg' else none) %}
  {% set held = fromjson(properties.get('clusteringColumns') or '[]') | map('join', '.') | join(',') %}
  {% set is_auto = properties.get('clusterByAuto') == 'true' %}
  {% if wanted %}
    {% set differs = is_auto or databricks_bare(rabbet_as_list(wanted) | join(',')) != databricks_bare(held) %}
  {% else %}
    {% set differs = not is_auto if databricks_is_on('auto_liquid_cluster') else is_auto or held %}
  {% endif %}
  {% do return((databricks_listed('cluster by', wanted) or liquid_clustered_cols() or 'cluster by none') if differs else none) %}
{% endmacro %}

{# Names, without what the warehouse would not show of them. #}
{% macro databricks_bare(names) %}{{ names | lower | replace('`', '') | replace(' ', '') }}{% endmacro %}

{% macro databricks_tag_kinds() %}
  {% set on_columns = (model.columns or {}).values() | selectattr('databricks_tags') | list %}
  {% do return((['tag'] if config.get('databricks_tags') else []) + (['column_tag'] if on_columns else [])) %}
{% endmacro %}

{% macro databricks_set_tags(relation, held) %}
  {% for statement in databricks_tag_statements(relation, held) %}{% do run_query(statement) %}{% endfor %}
{% endmacro %}

{# A view's columns are tagged through `alter table` too. #}
{% macro databricks_tag_statements(relation, held) %}
  {% if databricks_tag_kinds() %}{% do databricks_need_unity(relation, '`databricks_tags`') %}{% endif %}
  {% set kind, statements = databricks_kind(relation), [] %}
  {% set wanted = [('', 'alter %s %s' % (kind, relation), config.get('databricks_tags'))] %}
  {% for column in (model.columns or {}).values() %}
    {% set statement = 'alter %s %s alter column %s' % ('table' if relation.is_view else kind, relation, databricks_quoted(column.name)) %}
    {% do wanted.append((column.name.strip('`') | lower, statement, column.get('databricks_tags'))) %}
  {% endfor %}
  {% for subject, statement, tags in wanted if tags %}
    {% set present = {} %}
    {% for tag in held.get('tag', []) + held.get('column_tag', []) if tag.subject == subject %}
      {% do present.update({tag.name: tag.value}) %}
    {% endfor %}
    {% set changed = databricks_differing(databricks_texts(tags, 'databricks_tags'), present) %}
    {% if changed %}{% do statements.append('%s set tags %s' % (statement, databricks_pairs(changed))) %}{% endif %}
  {% endfor %}
  {% do return(statements) %}
{% endmacro %}

{% macro databricks_need_unity(relation, what) %}
  {% if databricks_is_hive(relation) %}
    {% do exceptions.raise_compiler_error(what ~ ' needs Unity Catalog: set `catalog` in the profile, or remove the config') %}
  {% endif %}
{% endmacro %}

{% macro optimize(relation) %}{% do return(adapter.dispatch('optimize', 'dbt')(relation)) %}{% endmacro %}
{% macro databricks__optimize(relation) -%}
  {% set is_off = databricks_is_on('skip_optimize') or databricks_file_format() != 'delta'
                  or 'true' in [var('DATABRICKS_SKIP_OPTIMIZE', '') | lower, var('databricks_skip_optimize', '') | lower] -%}
  {% set is_clustered, zorder = liquid_clustered_cols() != '', config.get('zorder') -%}
  {% if not is_off and (is_clustered or zorder) -%}
    {% if is_clustered and zorder %}{% do exceptions.warn('`zorder` has no effect on a table with liquid clustering.') %}{% endif -%}
    {% do run_query('optimize %s %s' % (relation, '' if is_clustered else databricks_listed('zorder by', zorder))) -%}
  {% endif %}
{%- endmacro %}
