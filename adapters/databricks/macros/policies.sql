{# Column masks and row filters. #}

{# By the column's name in lower case. #}
{% macro databricks_declared_masks() %}
  {% set masks = {} %}
  {% for column in (model.columns or {}).values() if column.get('column_mask') %}
    {% set function, inputs = databricks_function(column.column_mask, 'column_mask'), column.column_mask.get('using_columns') %}
    {% do masks.update({column.name.strip('`') | lower: {
      'function': function,
      'inputs': rabbet_as_list(inputs) | join(', '),
      'clause': (function ~ ' ' ~ databricks_listed('using columns', inputs)) | trim,
    }}) %}
  {% endfor %}
  {% do return(masks) %}
{% endmacro %}

{# Rows that were to be masked are never built without their masks. #}
{% macro databricks__rabbet_configure_session() %}
  {% do databricks_route_node() %}
  {% if not databricks_declared_masks() %}{% do return(none) %}{% endif %}
  {% if model.resource_type != 'model' %}
    {% do rabbet_unsupported('`column_mask` on a ' ~ model.resource_type) %}
  {% elif not databricks_is_v2() %}
    {% do exceptions.raise_compiler_error('`column_mask` needs the flag `use_materialization_v2`: set that flag, or remove the mask') %}
  {% endif %}
  {% do databricks_need_unity(this, '`column_mask`') %}
{% endmacro %}

{# The table properties that tell the config's policies from those that someone else set, which are never dropped. #}
{% macro databricks_policy_marks() %}
  {% set marks = {databricks_policy_mark(): 'true'} if config.get('row_filter') else {} %}
  {% for name in databricks_declared_masks() %}{% do marks.update({databricks_policy_mark(name): 'true'}) %}{% endfor %}
  {% do return(marks) %}
{% endmacro %}

{% macro databricks_policy_mark(masked=none) %}{% do return('rabbet.mask.' ~ masked if masked else 'rabbet.rowFilter') %}{% endmacro %}

{# A function with a bare name is in the model's schema. #}
{% macro databricks_function(policy, config_name) %}
  {% if policy is not mapping or not policy.get('function') %}
    {% do exceptions.raise_compiler_error('`%s` must be a mapping with a `function`' % config_name) %}
  {% endif %}
  {% set parts = [] if '.' in policy.function else [adapter.quote(this.database), adapter.quote(this.schema)] %}
  {% for part in policy.function.split('.') %}{% do parts.append(databricks_quoted(part)) %}{% endfor %}
  {% do return(parts | join('.')) %}
{% endmacro %}

{% macro databricks_is_in_force(function, inputs, held) %}
  {% do return(databricks_bare(function ~ '|' ~ inputs) == databricks_bare(held.name ~ '|' ~ held.value)) %}
{% endmacro %}

{% macro databricks_missing_masks(masks, held) %}
  {% set missing = dict(masks) %}
  {% for mask in held.get('mask', []) if mask.subject in masks %}
    {% if databricks_is_in_force(masks[mask.subject].function, masks[mask.subject].inputs, mask) %}
      {% do missing.pop(mask.subject) %}
    {% endif %}
  {% endfor %}
  {% do return(missing) %}
{% endmacro %}

{% macro databricks_row_filter() %}
  {% set filter = config.get('row_filter') %}
  {% if not filter %}{% do return(none) %}{% endif %}
  {% do databricks_need_unity(this, '`row_filter`') %}
  {% set function, inputs = databricks_function(filter, 'row_filter'), [] %}
  {% for name in rabbet_as_list(filter.get('columns')) %}{% do inputs.append(databricks_quoted(name)) %}{% endfor %}
  {% set inputs = inputs | join(', ') %}
  {% do return({'function': function, 'inputs': inputs, 'clause': 'row filter %s on (%s)' % (function, inputs)}) %}
{% endmacro %}

{% macro databricks_row_filter_clause() -%}
  {% if config.get('row_filter') %}with {{ databricks_row_filter().clause }}{% endif %}
{%- endmacro %}

{# Of the table's policies that its config lacks: the clauses that drop the model's own, and the names of the others. #}
{% macro databricks_unwanted_policies(relation, held, properties=none) %}
  {% set masks, unwanted, own, others = databricks_declared_masks(), [], [], [] %}
  {% for mask in held.get('mask', []) if mask.subject not in masks %}
    {% do unwanted.append((mask, databricks_policy_mark(mask.subject), 'alter column %s drop mask' % adapter.quote(mask.subject))) %}
  {% endfor %}
  {% for filter in held.get('row_filter', []) if not config.get('row_filter') %}
    {% do unwanted.append((filter, databricks_policy_mark(), 'drop row filter')) %}
  {% endfor %}
  {% set properties = databricks_held_properties(relation) if unwanted and properties is none else properties %}
  {% for policy, mark, removal in unwanted %}
    {% do own.append(removal) if mark in properties else others.append('the policy ' ~ policy.name) %}
  {% endfor %}
  {% do return((own, others)) %}
{% endmacro %}

{# The clauses that set each policy of the config that is not in force. #}
{% macro databricks_missing_policies(held) %}
  {% set changes = [] %}
  {% for name, mask in databricks_missing_masks(databricks_declared_masks(), held).items() %}
    {% do changes.append('alter column %s set mask %s' % (adapter.quote(name), mask.clause)) %}
  {% endfor %}
  {% set filter, held_filter = databricks_row_filter(), held.get('row_filter', [none])[0] %}
  {% if filter and not (held_filter and databricks_is_in_force(filter.function, filter.inputs, held_filter)) %}
    {% do changes.append('set ' ~ filter.clause) %}
  {% endif %}
  {% do return(changes) %}
{% endmacro %}

{% macro databricks_change_policies(relation, held, properties) %}
  {% set changes = databricks_unwanted_policies(relation, held, properties)[0] + databricks_missing_policies(held) %}
  {% for name in properties if name.startswith(('rabbet.mask.', databricks_policy_mark())) and name not in databricks_policy_marks() %}
    {% do changes.append('unset tblproperties (%s)' % rabbet_literal(name)) %}
  {% endfor %}
  {% for change in changes %}{% do run_query('alter table %s %s' % (relation, change)) %}{% endfor %}
{% endmacro %}
