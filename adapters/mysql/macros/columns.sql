{# Changing columns and comments. `modify` replaces a column's whole definition, so the rest of it is read first. #}

{# By each column's name in lower case: its `name`, its `type`, and the `rest` of its definition. #}
{% macro mysql_definitions(relation) %}
  {% set lines = run_query('show create table ' ~ relation).rows[0][1].split('\n')[1:] %}
  {% set definitions = {} %}
  {% for column, line in zip(adapter.get_exact_columns(relation), lines) %}
    {% set after_name = (line | trim)[column.quoted | length:].rstrip(',') %}
    {% set rest = after_name.partition(column.data_type)[2] %}
    {% do definitions.update({column.name | lower: dict(name=column.quoted, type=column.data_type, rest=rest)}) %}
  {% endfor %}
  {% do return(definitions) %}
{% endmacro %}

{% macro mysql__alter_column_type(relation, column_name, new_column_type) -%}
  {% set column = mysql_definitions(relation)[column_name | lower] -%}
  {% set is_text = modules.re.match('(?i)\\w*(char|text|enum|set)', new_column_type) -%}
  {% set rest = column.rest if is_text else modules.re.sub('^( (CHARACTER SET|COLLATE) \\w+)+', '', column.rest) -%}
  {% call statement('alter_column_type') -%}
    alter table {{ relation }} modify {{ column.name }} {{ new_column_type }}{{ rest }}
  {%- endcall %}
{%- endmacro %}

{# `cast` has its own names for types. A text compares with a number as a double, and with a date as a time. #}
{% macro mysql__rabbet_cast_changes(column, type, may_overflow) %}
  {% if may_overflow or column.data_type in ['binary(0)', 'varbinary(0)'] %}{% do return(none) %}{% endif %}
  {% set stored = 'cast(%s as %s)' % (column.quoted, 'datetime' if type in ['datetime', 'timestamp'] else adapter.cast_type(type)) %}
  {% set back = 'cast(%s as %s)' % (stored, adapter.cast_type(column.data_type)) if rabbet_is_quantity(column) else stored %}
  {% do return('not (%s <=> %s)' % (back, column.quoted)) %}
{% endmacro %}

{# One statement, so that all of it happens or none. #}
{% macro mysql__alter_relation_add_remove_columns(relation, add_columns=none, remove_columns=none) -%}
  {% set changes = [] -%}
  {% for column in add_columns or [] %}{% do changes.append('add %s %s null' % (column.quoted, column.data_type)) %}{% endfor -%}
  {% for column in remove_columns or [] %}{% do changes.append('drop ' ~ column.quoted) %}{% endfor -%}
  {% if changes %}{% do run_query('alter table %s %s' % (relation, changes | join(', '))) %}{% endif %}
{%- endmacro %}

{# A table takes its sizes from its first rows. So another size is no schema change, and the column just grows. #}
{% macro mysql__process_schema_changes(on_schema_change, source_relation, target_relation) %}
  {% if on_schema_change in ['fail', 'sync_all_columns'] and not rabbet_has_contract() %}
    {% for new, held in rabbet_differing_columns(adapter.get_exact_columns(source_relation), adapter.get_exact_columns(target_relation)) %}
      {% set wider = adapter.wider_type(held, new) if mysql_unsized(new.data_type) == mysql_unsized(held.data_type) %}
      {% if wider %}{% do alter_column_type(target_relation, held.name, wider) %}{% endif %}
    {% endfor %}
  {% endif %}
  {% do return(dbt.default__process_schema_changes(on_schema_change, source_relation, target_relation)) %}
{% endmacro %}

{# Nor is a bare null a change. #}
{% macro mysql__diff_column_data_types(source_columns, target_columns) %}
  {% set retyped = [] %}
  {% for change in dbt.default__diff_column_data_types(source_columns, target_columns) %}
    {% set old = (target_columns | selectattr('name', '==', change.column_name) | first).data_type %}
    {% if mysql_unsized(old) != mysql_unsized(change.new_type) and change.new_type not in ['binary(0)', 'varbinary(0)'] %}
      {% do retyped.append(change) %}
    {% endif %}
  {% endfor %}
  {% do return(retyped) %}
{% endmacro %}

{% macro mysql_unsized(data_type) %}
  {% do return(modules.re.sub('^(\\w*int|decimal|datetime|timestamp|time|varbinary)\\([\\d,]+\\)', '\\1', data_type)) %}
{% endmacro %}

{% macro mysql__persist_docs(relation, model, for_relation=true, for_columns=true) -%}
  {% if not relation.is_view -%}
    {% do dbt.default__persist_docs(relation, model, for_relation, for_columns) -%}
  {% elif config.persist_relation_docs() or config.persist_column_docs() -%}
    {% do adapter.warn_once('A view takes no comments on this server, so `persist_docs` has no effect on views.') -%}
  {% endif %}
{%- endmacro %}

{% macro mysql__alter_relation_comment(relation, relation_comment) -%}
  alter table {{ relation }} comment = {{ mysql_comment(relation_comment, 2048) }}
{%- endmacro %}

{% macro mysql__alter_column_comment(relation, column_dict) -%}
  {% set definitions = mysql_definitions(relation) -%}
  {% for name, described in column_dict.items() if name | lower in definitions -%}
    {% set column = definitions[name | lower] -%}
    {% set rest = modules.re.sub(" COMMENT '(?:[^']|'')*'", '', column.rest).partition(' CHECK (') -%}
    {{ 'alter table ' ~ relation if loop.first else ',' }}
    modify {{ column.name }} {{ column.type }}{{ rest[0] }} comment {{ mysql_comment(described.description or '', 1024) }}
    {{- rest[1] ~ rest[2] }}
  {%- endfor %}
{%- endmacro %}

{% macro mysql_comment(text, most) -%}
  {% if text | length > most -%}
    {% do adapter.warn_once('A description is longer than the %s characters of a comment, and is cut short.' % most) -%}
  {% endif -%}
  '{{ mysql__escape_single_quotes(text[:most]) }}'
{%- endmacro %}

{# `type_string()` and its like give the names that `cast` takes, and a column needs others. #}
{% macro mysql__rabbet_seed_type(declared) -%}
  {{ {'char': 'longtext', 'varchar': 'longtext', 'signed': 'bigint'}.get(declared | trim | lower, declared) }}
{%- endmacro %}
