{# The macros that every case's project has. #}

{# The rows of a seed that belong to the step's `batch`. #}
{% macro batch_of(seed, columns) -%}
select {{ columns }} from {{ seed }} where batch_no = {{ var('batch', 1) }}
{%- endmacro %}

{# A relation in the scratch schema that is no node. #}
{% macro scratch(name) %}
  {% do return(api.Relation.create(target.database, generate_schema_name(), generate_alias_name(name))) %}
{% endmacro %}

{# The names of a node's columns, in order and in lower case, as one text. #}
{% macro columns_of(node) %}
  {% do return([adapter.get_columns_in_relation(ref(node)) | map(attribute='name') | join(', ') | lower]) %}
{% endmacro %}

{# The name and type of each relation in the scratch schema, but for rabbet's own table of marks. #}
{% macro relations() %}
  {% set prefix, found = generate_alias_name(''), [] %}
  {% for relation in adapter.list_relations(target.database, generate_schema_name()) %}
    {% set name = relation.identifier | lower %}
    {% if name.startswith(prefix) and name != '_rabbet_marks' %}{% do found.append([name[prefix | length:], relation.type]) %}{% endif %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}

{# Makes each change, of one statement or several, and gives those that left the relation's token as it was. #}
{% macro unseen_changes(relation, changes) %}
  {% set unseen = [] %}
  {% for change in changes %}
    {% set before = adapter.get_change_token(relation) %}
    {% for sql in rabbet_as_list(change) %}{% do run_query(sql % (relation,)) %}{% endfor %}
    {% if before is not none and before == adapter.get_change_token(relation) %}{% do unseen.append(change) %}{% endif %}
  {% endfor %}
  {% do return(unseen) %}
{% endmacro %}

{# Where a warehouse has no schemas, the scratch schema's name starts the name of each relation. #}
{% macro generate_schema_name(custom_schema_name=none, node=none) %}
  {% do return(var('scratch_schema') if var('declared').schemas else target.schema) %}
{% endmacro %}

{% macro generate_alias_name(custom_alias_name=none, node=none) %}
  {% set prefix = '' if var('declared').schemas else var('scratch_schema') ~ '_' %}
  {% do return(prefix ~ (node.name if custom_alias_name is none else custom_alias_name)) %}
{% endmacro %}

{# The rest serve the runner. #}

{% macro conformance_create_schema() %}
  {% do adapter.create_schema(api.Relation.create(target.database, generate_schema_name())) %}
{% endmacro %}

{% macro conformance_query() %}
  {% set sql = caller() | trim %}
  {% do print(tojson({'asked': sql})) %}
  {% do conformance_answer(run_query(sql).rows) %}
{% endmacro %}

{% macro conformance_list(expression, items) %}
  {% do print(tojson({'asked': expression})) %}
  {% do conformance_answer(items) %}
{% endmacro %}

{% macro conformance_answer(items) %}
  {% set rows = [] %}
  {% for item in items %}
    {% do rows.append([]) %}
    {% for cell in ([item] if item is string or item is not iterable else item) %}
      {% do rows[-1].append(none if cell is none else cell ~ '') %}
    {% endfor %}
  {% endfor %}
  {% do print(tojson({'answer': rows})) %}
{% endmacro %}

{% macro conformance_clean_up(names, has_schemas) %}
  {% for name in names if has_schemas %}
    {% do adapter.drop_schema(api.Relation.create(target.database, name)) %}
  {% endfor %}
  {% for relation in ([] if has_schemas else adapter.list_relations(target.database, target.schema)) %}
    {% for name in names if relation.identifier.lower().startswith(name ~ '_') %}{% do adapter.drop_relation(relation) %}{% endfor %}
  {% endfor %}
  {% do adapter.commit() %}
{% endmacro %}
