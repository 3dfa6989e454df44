{# Contracts. A column named `address.city` is a field of the struct `address`, or of the structs in that array. #}

{# The top-level columns, each with its whole type. `constraints` has the SQL to add to a column's type, by its name. #}
{% macro bigquery__adapter_nest_column_data_types(columns, constraints=none) %}
  {% set by_path, nested = {}, {} %}
  {% for column in columns.values() %}{% do by_path.update({column.name: column}) %}{% endfor %}
  {% for name in bigquery_members(by_path, '') %}
    {% do nested.update({name: dict(by_path.get(name) or {}, name=name, data_type=bigquery_nested_type(by_path, name, constraints or {}))}) %}
  {% endfor %}
  {% do return(nested) %}
{% endmacro %}

{% macro bigquery_members(by_path, prefix) %}
  {% set names = [] %}
  {% for path in by_path if path.startswith(prefix) %}{% do names.append(path[prefix | length:].split('.')[0]) %}{% endfor %}
  {% do return(names | unique(case_sensitive=true) | list) %}
{% endmacro %}

{% macro bigquery_nested_type(by_path, path, constraints) %}
  {% set type, members = (by_path.get(path) or {}).get('data_type'), [] %}
  {% for name in bigquery_members(by_path, path ~ '.') %}
    {% set member = bigquery_nested_type(by_path, path ~ '.' ~ name, constraints) %}
    {% if not member %}{% do exceptions.column_type_missing(column_names=[path ~ '.' ~ name]) %}{% endif %}
    {% do members.append(name ~ ' ' ~ member) %}
  {% endfor %}
  {% if members %}
    {% set type = ('array<struct<%s>>' if (type or '').lower().startswith('array') else 'struct<%s>') % members | join(', ') %}
  {% endif %}
  {% do return([type, constraints.get(path)] | select | join(' ') if type else none) %}
{% endmacro %}

{% macro bigquery__get_empty_schema_sql(columns) %}
  {% do return(dbt.default__get_empty_schema_sql(adapter.nest_column_data_types(columns))) %}
{% endmacro %}

{% macro bigquery__format_column(column) %}
  {% do return(dict(name=column.name, data_type=column.data_type, formatted=(column.name | lower) ~ ' ' ~ column.data_type)) %}
{% endmacro %}

{% macro bigquery__get_table_columns_and_constraints() -%}
  {% set constraints, lines = {}, [] -%}
  {% for column in model.columns.values() -%}
    {% set kept = column.get('constraints') or [] -%}
    {% if '.' in column.name and kept | rejectattr('type', '==', 'not_null') | list -%}
      {% do exceptions.warn('BigQuery takes only `not_null` on a nested field, so the other constraints of `%s` are left out.' % column.name) -%}
      {% set kept = kept | selectattr('type', '==', 'not_null') | list -%}
    {% endif -%}
    {% do constraints.update({column.name: adapter.render_raw_columns_constraints({'': dict(name='', constraints=kept)})[0] | trim}) -%}
  {% endfor -%}
  {% for column in adapter.nest_column_data_types(model.columns, constraints).values() -%}
    {% do lines.append(rabbet_declared_name(column) ~ ' ' ~ column.data_type) -%}
  {% endfor -%}
  {% set definitions = (lines + adapter.render_raw_model_constraints(model.constraints)) | join(',\n  ') -%}
(
  {{ modules.re.sub('(primary key( \\([^)]*\\))?|references [^(\\n]+\\([^)]*\\))', '\\1 not enforced', definitions) }}
)
{%- endmacro %}

{# A struct takes its fields by position, so they are put in the contract's order too. #}
{% macro bigquery__get_column_names() -%}
  {% for column in adapter.nest_column_data_types(model.columns).values() -%}
    {% set name, declared = rabbet_declared_name(column), api.Column(column.name, column.data_type) -%}
    {{ bigquery_in_declared_order(name, declared) ~ ' as ' if declared.fields }}{{ name }}{{ ', ' if not loop.last }}
  {%- endfor %}
{%- endmacro %}

{% macro bigquery_in_declared_order(value, column, depth=0) %}
  {% if not column.fields %}{% do return(value) %}{% endif %}
  {% set item, members = 'rabbet_item_%s' % depth if column.mode == 'REPEATED' else value, [] %}
  {% for field in column.fields %}
    {% do members.append('%s as %s' % (bigquery_in_declared_order(item ~ '.' ~ field.quoted, field, depth + 1), field.quoted)) %}
  {% endfor %}
  {% set template = 'array(select struct({2}) from unnest({0}) as {1} with offset as {1}_place order by {1}_place)'
                    if column.mode == 'REPEATED' else 'if({0} is null, null, struct({2}))' %}
  {% do return(template.format(value, item, members | join(', '))) %}
{% endmacro %}
