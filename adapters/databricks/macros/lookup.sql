{# What the catalog holds. `hive_metastore` has no `information_schema`, so it is asked with `show` and `describe`. #}

{% macro databricks_is_hive(relation) %}
  {% do return((relation.database or target.database) | lower == 'hive_metastore') %}
{% endmacro %}

{# Reads any number of facts about a table in one statement. Gives, for each kind, rows of `subject`, `name` and `value`. #}
{% macro databricks_lookup(relation, kinds) %}
  {% if databricks_is_hive(relation) %}
    {% set provider = databricks_describe(relation).details.get('Provider') if 'format' in kinds %}
    {% do return({'format': [{'name': '', 'value': provider}]} if provider else {}) %}
  {% endif %}
  {% set information = '`system`.`information_schema`.' %}
  {% set key_columns = information ~ 'key_column_usage' %}
  {% set sources = {
    'format': ("'', table_type, data_source_format", information ~ '`tables`'),
    'definition': ("'', '', view_definition", information ~ '`views`'),
    'tag': ("'', tag_name, tag_value", information ~ 'table_tags'),
    'column_tag': ('column_name, tag_name, tag_value', information ~ 'column_tags'),
    'mask': ('column_name, mask_name, using_columns', information ~ 'column_masks'),
    'row_filter': ("'', filter_name, target_columns", information ~ 'row_filters'),
    'nullable': ("column_name, '', is_nullable", information ~ '`columns`'),
    'key': ("constraint_name, '', constraint_type", information ~ 'table_constraints'),
    'key_column': ('constraint_name, column_name, cast(ordinal_position as string)', key_columns),
    'parent': ('constraint_name, parent_table, parent_column', databricks_parents_sql(information)),
  } %}
  {% set selects, found = [], {} %}
  {% for kind in kinds %}
    {% set parts = ['catalog_name', 'schema_name'] if kind.endswith('tag') else ['table_catalog', 'table_schema'] %}
    {% do selects.append("select '%s', %s from %s\nwhere %s = %s and %s = %s and table_name = %s" % (
      kind, sources[kind][0], sources[kind][1], parts[0], rabbet_literal(relation.database | lower),
      parts[1], rabbet_literal(relation.schema | lower), rabbet_literal(relation.identifier | lower),
    )) %}
  {% endfor %}
  {% for row in run_query('select * from (\n%s\n) as facts (kind, subject, name, value)' % (selects | join('\nunion all\n'))) %}
    {% do found.setdefault(row[0], []).append({'subject': row[1] | lower, 'name': row[2], 'value': row[3] or ''}) %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}

{% macro databricks_parents_sql(information) -%}
(
  select own.table_catalog, own.table_schema, own.table_name, own.constraint_name,
    concat_ws('.', parent.table_catalog, parent.table_schema, parent.table_name) as parent_table, parent.column_name as parent_column
  from {{ information }}table_constraints as own
  join {{ information }}referential_constraints as link on link.constraint_catalog = own.constraint_catalog
    and link.constraint_schema = own.constraint_schema and link.constraint_name = own.constraint_name
  join {{ information }}key_column_usage as parent on parent.constraint_catalog = link.unique_constraint_catalog
    and parent.constraint_schema = link.unique_constraint_schema and parent.constraint_name = link.unique_constraint_name
) as parents
{%- endmacro %}

{# Gives the `columns` as rows of name, type and comment, the names of the `partitions`, and the `details` by label. #}
{% macro databricks_describe(relation) %}
  {% set sections = {'': []} %}
  {% for row in run_query('describe table extended ' ~ relation) if row[0] and row[0] != '# col_name' %}
    {% do (sections.values() | list | last).append(row) if row[1] or not row[0].startswith('# ') else sections.update({row[0]: []}) %}
  {% endfor %}
  {% set details = {} %}
  {% for heading, rows in sections.items() if heading not in ['', '# Partition Information', '# Clustering Information'] %}
    {% for row in rows %}{% do details.update({row[0]: row[1]}) %}{% endfor %}
  {% endfor %}
  {% set partitions = sections.get('# Partition Information', []) | map(attribute=0) | list %}
  {% do return({'columns': sections[''], 'partitions': partitions, 'details': details}) %}
{% endmacro %}

{# A query that gives these rows of texts. #}
{% macro databricks_rows_sql(rows, names) -%}
select * from values {% for row in rows or [names] -%}
  {{ ', ' if not loop.first }}({% for cell in row %}{{ ', ' if not loop.first }}{{ 'null' if cell is none else rabbet_literal(cell ~ '') }}{% endfor %})
{%- endfor %} as listed ({{ names | join(', ') }}){{ ' where false' if not rows }}
{%- endmacro %}

{% macro databricks__list_relations_without_caching(schema_relation) %}
  {% if not databricks_is_hive(schema_relation) %}
    {% do return(dbt.default__list_relations_without_caching(schema_relation)) %}
  {% endif %}
  {% set catalog, schema, rows = schema_relation.database or target.database, schema_relation.schema, [] %}
  {% if adapter.check_schema_exists(catalog, schema) %}
    {% set place = adapter.quote(catalog) ~ '.' ~ adapter.quote(schema) %}
    {% set views = run_query('show views in ' ~ place) | map(attribute='viewName') | list %}
    {% for table in run_query('show tables in ' ~ place) if not table['isTemporary'] %}
      {% do rows.append([catalog, table['tableName'], schema, 'view' if table['tableName'] in views else 'table']) %}
    {% endfor %}
  {% endif %}
  {% do return(run_query(databricks_rows_sql(rows, ['table_catalog', 'table_name', 'table_schema', 'kind']))) %}
{% endmacro %}

{% macro databricks__get_catalog(information_schema, schemas) %}
  {% if not databricks_is_hive(information_schema) %}
    {% do return(dbt.default__get_catalog(information_schema, schemas)) %}
  {% endif %}
  {% set relations = [] %}
  {% for schema in schemas %}
    {% do relations.extend(adapter.list_relations(information_schema.database, schema)) %}
  {% endfor %}
  {% do return(databricks__get_catalog_relations(information_schema, relations)) %}
{% endmacro %}

{% macro databricks__get_catalog_relations(information_schema, relations) %}
  {% if not databricks_is_hive(information_schema) %}
    {% do return(dbt.default__get_catalog_relations(information_schema, relations)) %}
  {% endif %}
  {% set rows = [] %}
  {% for wanted in relations if load_cached_relation(wanted) %}
    {% set relation = load_cached_relation(wanted) %}
    {% set described = databricks_describe(relation) %}
    {% for column in described.columns %}
      {% do rows.append([
        relation.database, relation.schema, relation.identifier, relation.type, described.details.get('Comment'),
        column[0], loop.index0, column[1], column[2], described.details.get('Owner'),
      ]) %}
    {% endfor %}
  {% endfor %}
  {% set names = ['table_database', 'table_schema', 'table_name', 'table_type', 'table_comment', 'column_name',
                  'column_index', 'column_type', 'column_comment', 'table_owner'] %}
  {% set typed = names | join(', ') | replace('column_index', 'cast(column_index as int) as column_index') %}
  {% do return(run_query('select %s from (%s) as described' % (typed, databricks_rows_sql(rows, names)))) %}
{% endmacro %}

{% macro databricks__get_relation_last_modified(information_schema, relations) %}
  {% set selects = [] %}
  {% for relation in relations %}
    {% set named = 'select %s as `schema`, %s as identifier, %s as snapshotted_at' % (
      rabbet_literal(relation.schema), rabbet_literal(relation.identifier), current_timestamp()) %}
    {% do selects.append(
      '%s, timestamp as last_modified from (describe history %s limit 1)' % (named, relation) if databricks_is_hive(relation)
      else '%s, last_altered as last_modified from `system`.`information_schema`.`tables` where table_catalog = %s and table_schema = %s and table_name = %s' % (
        named, rabbet_literal(relation.database | lower), rabbet_literal(relation.schema | lower), rabbet_literal(relation.identifier | lower))
    ) %}
  {% endfor %}
  {% call statement('last_modified', fetch_result=true) %}{{ selects | join('\nunion all\n') }}{% endcall %}
  {% do return(load_result('last_modified')) %}
{% endmacro %}
