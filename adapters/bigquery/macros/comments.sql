{# The `persist_docs` config, through the API: SQL reaches neither nested fields nor policy tags. #}

{% macro bigquery__persist_docs(relation, model, for_relation=true, for_columns=true) -%}
  {% set describes = for_relation and model.description and config.persist_relation_docs() -%}
  {% set columns = model.columns if for_columns and config.persist_column_docs() -%}
  {% if (describes or columns) and relation.type != 'function' -%}
    {% if adapter.is_overridden(['alter_relation_comment', 'alter_column_comment']) -%}
      {% do alter_relation_comment(relation, model.description) if describes -%}
      {% do alter_column_comment(relation, columns) if columns -%}
    {% else -%}
      {% do bigquery_describe(relation, model.description if describes else none, columns or {}) -%}
    {% endif -%}
  {% endif %}
{%- endmacro %}

{% macro bigquery__alter_relation_comment(relation, relation_comment) %}{% do bigquery_describe(relation, relation_comment, {}) %}{% endmacro %}

{% macro bigquery__alter_column_comment(relation, column_dict) %}{% do bigquery_describe(relation, none, column_dict) %}{% endmacro %}

{% macro bigquery_describe(relation, description, columns, warns=true) %}
  {% set table, changes, paths = bigquery_resources([relation])[0], {}, [] %}
  {% set before = tojson(table.schema) %}
  {% do bigquery_describe_fields(table.schema.get('fields') or [], '', columns, paths) %}
  {% if warns %}{% do validate_doc_columns(relation, columns, paths) %}{% endif %}
  {% if tojson(table.schema) != before %}{% do changes.update(schema=table.schema) %}{% endif %}
  {% if description is not none and description != table.get('description') %}{% do changes.update(description=description) %}{% endif %}
  {% if changes %}{% do bigquery_api('patch', of=bigquery_name(relation), with=changes) %}{% endif %}
{% endmacro %}

{% macro bigquery_describe_fields(fields, prefix, columns, paths) %}
  {% for field in fields %}
    {% set path = prefix ~ field.name %}
    {% do paths.append(path) %}
    {% for name, column in columns.items() if name | lower == path | lower %}
      {% do field.update(description=column.get('description') or '') %}
      {% if not field.get('fields') and (column.get('policy_tags') or field.get('policyTags')) %}
        {% do field.update(policyTags=dict(names=column.get('policy_tags') or [])) %}
      {% endif %}
    {% endfor %}
    {% do bigquery_describe_fields(field.get('fields') or [], path ~ '.', columns, paths) %}
  {% endfor %}
{% endmacro %}
