{# A contract's constraints. They are added by `alter table`, since `create table … as` can declare none. #}

{# Gives the columns that are `not_null`, in lower case, and the `named` constraints, with foreign keys last. #}
{% macro databricks_constraints() %}
  {% set not_null, named = [], [] %}
  {% for constraint, column in databricks_declared_constraints() %}
    {% set columns = constraint.get('columns') or ([column] if column else []) %}
    {% if constraint.type == 'not_null' %}
      {% for name in columns %}{% do not_null.append(name.strip('`') | lower) %}{% endfor %}
    {% elif constraint.type != 'unique' %}
      {% do named.append(databricks_named_constraint(constraint, column, columns)) %}
    {% endif %}
  {% endfor %}
  {% set foreign = named | selectattr('type', 'eq', 'foreign_key') | list %}
  {% do return({'not_null': not_null | unique | list, 'named': named | reject('in', foreign) | list + foreign}) %}
{% endmacro %}

{% macro databricks_has_enforced_constraints() %}
  {% set wanted = databricks_constraints() %}
  {% do return(databricks_file_format() == 'delta' and (wanted.not_null or wanted.named | selectattr('type', 'eq', 'check') | list)) %}
{% endmacro %}

{# Each with its column's name, if it has one. `persist_constraints` reads an older form, under `meta`. #}
{% macro databricks_declared_constraints() %}
  {% set reads_meta, declared = databricks_is_on('persist_constraints'), [] %}
  {% if not rabbet_has_contract() and not reads_meta %}{% do return([]) %}{% endif %}
  {% for column in model.columns.values() %}
    {% set older = column.meta.get('constraint') if reads_meta %}
    {% for constraint in ([{'type': older} if older is string else older] if older else column.constraints) %}
      {% do declared.append((constraint, column.name)) %}
    {% endfor %}
  {% endfor %}
  {% for constraint in (model.meta.get('constraints') if reads_meta) or model.constraints or [] %}
    {% set as_check = dict(constraint, type='check', expression=constraint.get('condition')) %}
    {% do declared.append((constraint if 'type' in constraint else as_check, '')) %}
  {% endfor %}
  {% do return(declared) %}
{% endmacro %}

{# One with no name gets the name that dbt-databricks gives it, so that neither tool replaces the other's. #}
{% macro databricks_named_constraint(constraint, column, columns) %}
  {% set type, expression, parent = constraint.type, constraint.get('expression') or '', constraint.get('to') or '' %}
  {% set own, others = databricks_name_list(columns), constraint.get('to_columns') or [] %}
  {% if parent and '.' not in parent %}{% set parent = this.incorporate(path={'identifier': parent}).render() %}{% endif %}
  {% if type == 'check' and expression %}
    {% set clause, identity = 'check (%s)' % expression, [this.identifier, column, expression] %}
  {% elif type == 'custom' and expression %}
    {% set clause, identity = expression, [this.identifier, expression] %}
  {% elif type == 'primary_key' and columns %}
    {% set clause, identity = 'primary key %s %s' % (own, expression), [type, this.identifier, columns] + [expression] | select | list %}
  {% elif type == 'foreign_key' and expression %}
    {% set lead = '' if expression.lstrip().startswith('(') else own ~ ('' if 'references' in expression | lower else ' references') %}
    {% set clause, identity = 'foreign key %s %s' % (lead, expression), [type, this.identifier, columns, expression] %}
  {% elif type == 'foreign_key' and columns and parent %}
    {% set clause = 'foreign key %s references %s %s' % (own, parent, databricks_name_list(others)) %}
    {% set identity = [type, this.identifier, columns, constraint.to] + [others] | select | list %}
  {% else %}
    {% do exceptions.raise_compiler_error(
      'the constraint %s lacks its `expression`, `columns` or `to`, or has an unknown type' % tojson(constraint)
    ) %}
  {% endif %}
  {% do return({
    'name': (constraint.get('name') or local_md5(identity | join(';') ~ ';')).strip('`'), 'type': type, 'clause': clause | trim,
    'expression': expression, 'columns': columns, 'parent': '' if expression else parent, 'parent_columns': others,
  }) %}
{% endmacro %}

{% macro databricks_name_list(names) -%}
  {% if names %}({% for name in names %}{{ ', ' if not loop.first }}{{ databricks_quoted(name) }}{% endfor %}){% endif %}
{%- endmacro %}

{# For a table that was just built. One that was declared aside and swapped in has its enforced constraints already. #}
{% macro databricks_add_constraints(relation, has_enforced=false) %}
  {% for constraint, _ in databricks_declared_constraints() if constraint.type in ['unique', 'primary_key', 'foreign_key'] %}
    {# Called for its warning that the warehouse lacks the constraint, or does not enforce it. #}
    {% do adapter.render_raw_model_constraints([constraint]) %}
  {% endfor %}
  {% set wanted = databricks_constraints() %}
  {% if (wanted.not_null or wanted.named) and databricks_file_format() != 'delta' %}
    {% do exceptions.warn('Only Delta tables have constraints, so those of %s are left out.' % model.name) %}
  {% elif has_enforced %}
    {% do databricks_alter_constraints(relation, [], wanted.named | rejectattr('type', 'eq', 'check')) %}
  {% else %}
    {% do databricks_alter_constraints(relation, wanted.not_null, wanted.named) %}
  {% endif %}
{% endmacro %}

{# A primary key needs its columns to refuse nulls first. #}
{% macro databricks_alter_constraints(relation, not_null, named) %}
  {% for name in not_null %}
    {% do run_query('alter table %s alter column %s set not null' % (relation, adapter.quote(name))) %}
  {% endfor %}
  {% for constraint in named %}
    {% do run_query('alter table %s add constraint %s %s' % (relation, adapter.quote(constraint.name), constraint.clause)) %}
  {% endfor %}
{% endmacro %}

{% macro databricks_change_constraints(relation, held, properties) %}
  {% set wanted, present, kept = databricks_constraints(), {}, [] %}
  {% for key in held.get('key', []) | sort(attribute='value') if key.value in ['FOREIGN KEY', 'PRIMARY KEY'] %}
    {% do present.update({key.subject: key.value}) %}
  {% endfor %}
  {% for name in properties if name.startswith('delta.constraints.') %}
    {% do present.update({name.split('.', 2)[2] | lower: 'CHECK'}) %}
  {% endfor %}
  {% for constraint in wanted.named if constraint.name | lower in present and databricks_is_held(constraint, held, properties) %}
    {% do kept.append(constraint.name | lower) %}
  {% endfor %}

  {% for name, type in present.items() if name not in kept %}
    {% set cascade = ' cascade' if type == 'PRIMARY KEY' else '' %}
    {% do run_query('alter table %s drop constraint if exists %s%s' % (relation, adapter.quote(name), cascade)) %}
  {% endfor %}
  {% set required = held.get('nullable', []) | selectattr('value', 'eq', 'NO') | map(attribute='subject') | list %}
  {% for name in required if name not in wanted.not_null %}
    {% do run_query('alter table %s alter column %s drop not null' % (relation, adapter.quote(name))) %}
  {% endfor %}
  {% set added = [] %}
  {% for constraint in wanted.named if constraint.name | lower not in kept %}{% do added.append(constraint) %}{% endfor %}
  {% do databricks_alter_constraints(relation, wanted.not_null | reject('in', required), added) %}
{% endmacro %}

{# Whether the table's constraint of that name says the same, as far as the catalog shows it. #}
{% macro databricks_is_held(constraint, held, properties) %}
  {% set name = constraint.name | lower %}
  {% if constraint.type == 'check' %}
    {# Delta respaces the expression, but for its strings. #}
    {% set tokens = modules.re.compile("'(?:\\\\.|[^'\\\\])*'|\"(?:\\\\.|[^\"\\\\])*\"|\\S") %}
    {% do return(tokens.findall(properties.get('delta.constraints.' ~ name, '')) == tokens.findall(constraint.expression)) %}
  {% endif %}
  {% set places = {} %}
  {% for row in held.get('key_column', []) if row.subject == name %}
    {% do places.update({row.value | int: row.name}) %}
  {% endfor %}
  {% set parents = held.get('parent', []) | selectattr('subject', 'eq', name) | list %}
  {% set pairs = [(constraint.columns, places | dictsort | map('last') | list)] %}
  {% if constraint.parent %}
    {% do pairs.append(([constraint.parent], parents[:1] | map(attribute='name') | list)) %}
    {% do pairs.append((constraint.parent_columns | sort, parents | map(attribute='value') | sort)) %}
  {% endif %}
  {% for declared, shown in pairs if declared and databricks_bare(declared | join(',')) != databricks_bare(shown | join(',')) %}
    {% do return(false) %}
  {% endfor %}
  {% do return(true) %}
{% endmacro %}
