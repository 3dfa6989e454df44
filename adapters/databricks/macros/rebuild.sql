{#
  Building a table or view in place of an earlier one, with no transaction to fall back on.

  `create or replace … as` is one commit, and keeps the history and grants, so it is used wherever it can be. A table is
  never emptied ahead of its rows: the next incremental run would take the empty table for a whole one.
#}

{% macro databricks__rabbet_rebuild(relation, select) %}
  {% set existing = load_cached_relation(relation) %}
  {% if relation.is_view %}
    {% do databricks_rebuild_view(relation, existing, select) %}
  {% elif relation.is_table %}
    {% do databricks_rebuild_table(relation, existing, select) %}
  {% else %}
    {% do rabbet_unsupported('a ' ~ relation.type | replace('_', ' ')) %}
  {% endif %}
  {% do databricks_set_tags(relation, {}) %}
  {% do return(none) %}
{% endmacro %}

{# A rebuild checks an `auto` model's key itself. #}
{% macro databricks__rabbet_first_build(relation, select, strategy) %}
  {% do return(rabbet_rebuild(relation, select)) %}
{% endmacro %}

{% macro databricks_rebuild_view(relation, existing, select) %}
  {% set is_view = existing and existing.is_view %}
  {% if is_view and databricks_is_v2() and databricks_is_on('view_update_via_alter') and not should_full_refresh() %}
    {% call statement('main') %}alter view {{ relation }} as ({{ '\n%s\n' % databricks_view_select(select) }}){% endcall %}
    {% if databricks_properties() %}
      {% do run_query('alter view %s set %s' % (relation, tblproperties_clause())) %}
    {% endif %}
  {% else %}
    {% set fresh = make_intermediate_relation(relation) if existing and not is_view else relation %}
    {% call statement('main') %}{{ get_create_view_as_sql(fresh, select) }}{% endcall %}
    {% if existing and not is_view %}{% do databricks_swap(fresh, relation, existing) %}{% endif %}
  {% endif %}
{% endmacro %}

{% macro databricks_rebuild_table(relation, existing, select) %}
  {% set masks = databricks_declared_masks() %}
  {% set held = databricks_lookup(existing, ['format', 'row_filter', 'mask']) if existing and existing.is_table else {} %}
  {% set is_replaceable = existing and databricks_is_replaceable(existing, held) %}
  {# A replaced table keeps its masks. A new mask must be there before the rows are. #}
  {% set lacks_masks = databricks_missing_masks(masks, held) | length > 0 %}
  {% set is_declared = masks or databricks_has_enforced_constraints() or (databricks_is_v2() and rabbet_has_contract()) %}
  {% set is_checked = is_declared or databricks_is_keyed_auto() %}
  {% set is_cautious = databricks_is_v2() and databricks_is_on('use_safer_relation_operations') %}
  {% set swaps = (not is_replaceable or is_cautious or lacks_masks) if existing else is_checked %}
  {% set aside = make_intermediate_relation(relation) %}
  {% set own, others = databricks_unwanted_policies(existing, held) %}
  {% if others and (not is_replaceable or (swaps and not config.get('location_root'))) %}
    {% do exceptions.raise_compiler_error(
      'a new table has to take the place of %s, and would lack %s, which this model did not set. Add it to the config, or drop it.'
      % (existing, others[0])
    ) %}
  {% endif %}

  {% if swaps and not config.get('location_root') %}
    {% do databricks_build_aside(aside, select, is_declared, is_scratch=false) %}
    {% do databricks_swap(aside, relation, existing) %}
    {% do databricks_add_constraints(relation, has_enforced=is_declared) %}
    {% do return(none) %}
  {% endif %}

  {% set is_staged = is_checked or (existing and not is_replaceable) %}
  {% if is_staged %}{% do databricks_build_aside(aside, select, is_declared, is_scratch=true) %}{% endif %}
  {% if existing and not is_replaceable %}
    {% do adapter.drop_relation(existing) %}
  {% else %}
    {% for removal in own %}{% do run_query('alter table %s %s' % (relation, removal)) %}{% endfor %}
  {% endif %}
  {% if not is_staged %}
    {% call statement('main') %}{{ get_create_table_as_sql(false, relation, select) }}{% endcall %}
  {% elif lacks_masks %}
    {# A table at a fixed location cannot be built aside. Should the insert fail, no empty table stays. #}
    {% do databricks_declare(relation, aside, is_scratch=false) %}
    {% do adapter.drop_after_node(relation) %}
    {% do databricks_fill(relation, aside) %}
    {% do adapter.keep_after_node(relation) %}
  {% else %}
    {% call statement('publish') %}{{ databricks_table_head(relation) }} as select * from {{ aside }}{% endcall %}
  {% endif %}
  {% if is_staged %}{% do adapter.drop_relation(aside) %}{% endif %}
  {% do databricks_add_constraints(relation) %}
{% endmacro %}

{# Rows that break a constraint, or repeat the key of an `auto` model, fail here, and the old table stays as it is. #}
{% macro databricks_build_aside(aside, select, is_declared, is_scratch) %}
  {% if is_declared or not is_scratch %}{% do adapter.drop_after_node(aside) %}{% endif %}
  {% if is_declared %}
    {% set rows = dbt.default__make_temp_relation(aside, '_rows').incorporate(type='view') %}
    {% if rabbet_has_contract() %}{% do get_assert_columns_equivalent(adapter.clean_sql(select)) %}{% endif %}
    {% call statement('main') %}{{ get_create_table_as_sql(true, rows, select) }}{% endcall %}
    {% do databricks_declare(aside, rows, is_scratch) %}
    {% for check in databricks_constraints().named if check.type == 'check' %}
      {% do run_query('alter table %s add constraint %s %s' % (aside, adapter.quote(check.name), check.clause)) %}
    {% endfor %}
    {% do databricks_fill(aside, rows) %}
  {% else %}
    {% if rabbet_has_contract() and is_scratch %}
      {% do get_assert_columns_equivalent(adapter.clean_sql(select)) %}
      {% set select = get_select_subquery(adapter.clean_sql(select)) %}
    {% endif %}
    {% call statement('main') %}{{ get_create_table_as_sql(is_scratch, aside, select) }}{% endcall %}
  {% endif %}
  {% if databricks_is_keyed_auto() %}{% do adapter.prepare_for_batches(aside, 'auto', config.get('unique_key')) %}{% endif %}
{% endmacro %}

{# Makes an empty table with the columns of `like`. A scratch table has no masks, since its rows are read again. #}
{% macro databricks_declare(relation, like, is_scratch) %}
  {% set lines = databricks_column_lines(like, {} if is_scratch else databricks_declared_masks()) %}
  {% do run_query(databricks_table_head(relation, is_scratch, '(\n  %s\n)' % (lines | join(',\n  ')))) %}
{% endmacro %}

{% macro databricks_column_lines(like, masks, has_comments=false) %}
  {% set required, lines = databricks_constraints().not_null, [] %}
  {% for column in adapter.get_exact_columns(like) %}
    {% set name, declared = column.name | lower, databricks_declared_column(column.name) %}
    {% do lines.append([
      column.quoted,
      declared.get('data_type') or column.data_type,
      'not null' if name in required,
      'comment ' ~ rabbet_literal(declared.description) if has_comments and declared.get('description'),
      'mask ' ~ masks[name].clause if name in masks,
    ] | select | join(' ')) %}
  {% endfor %}
  {% do return(lines) %}
{% endmacro %}

{% macro databricks_fill(relation, rows) %}
  {% call statement('fill') %}insert into {{ relation }} by name select * from {{ rows }}{% endcall %}
{% endmacro %}

{# The old table goes at once, because its keys' names must be free for the new one. #}
{% macro databricks_swap(fresh, relation, existing) %}
  {% set backup = make_backup_relation(relation, existing.type) if existing and existing.is_table else none %}
  {% if backup %}
    {% do adapter.rename_relation(existing, backup) %}
  {% elif existing %}
    {% do adapter.drop_relation(existing) %}
  {% endif %}
  {% do adapter.rename_relation(fresh, relation) %}
  {% do drop_relation_if_exists(backup) %}
{% endmacro %}

{% macro databricks_is_replaceable(existing, held) %}
  {% set format = databricks_file_format() %}
  {% set is_same_format = held.get('format') and held.format[0].value | lower == format %}
  {% do return(existing.is_table and format in ['delta', 'iceberg'] and is_same_format and not databricks_is_clone(held)) %}
{% endmacro %}

{% macro databricks_is_clone(held) %}
  {% do return(held.get('format') and 'SHALLOW_CLONE' in held.format[0].name) %}
{% endmacro %}

{# An extract's copy is replaced under its own name, and so keeps its grants, masks and row filter. #}
{% macro databricks__rabbet_refill_copy(fresh, copy) %}
  {% set names = get_list_of_column_names(adapter.get_exact_columns(fresh)) %}
  {% do run_query('create or replace table %s using delta%s as select * from %s' % (copy, databricks_column_mapping(names), fresh)) %}
  {% do return(fresh) %}
{% endmacro %}
