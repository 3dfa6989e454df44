{% materialization function, default, supported_languages=['sql', 'python'] %}
  {% set relation = this.incorporate(type='function') %}
  {% set type = model.config.get('type') or 'scalar' %}
  {% set creations = {'scalar sql': scalar_function_sql, 'scalar python': scalar_function_python, 'aggregate python': aggregate_function_python} %}
  {% set creation = creations.get('%s %s' % (type, model.language)) %}
  {% if not creation %}{% do rabbet_unsupported('a function of type `%s` in %s' % (type, model.language)) %}{% endif %}
  {% do run_hooks(pre_hooks, inside_transaction=false) %}
  {% do adapter.lock_relation(relation) %}
  {% do run_hooks(pre_hooks) %}
  {% call statement('main') %}{{ creation(relation) }}{% endcall %}
  {% do apply_grants(relation, config.get('grants'), false) %}
  {% do persist_docs(relation, model, for_columns=false) %}
  {% do run_hooks(post_hooks) %}
  {% do return(rabbet_commit(relation)) %}
{% endmaterialization %}

{% macro scalar_function_sql(target_relation) %}
  {% do return(adapter.dispatch('scalar_function_sql', 'dbt')(target_relation)) %}
{% endmacro %}
{% macro default__scalar_function_sql(target_relation) -%}
{{ scalar_function_create_replace_signature_sql(target_relation) }}
{{ scalar_function_body_sql() }};
{%- endmacro %}

{% macro scalar_function_create_replace_signature_sql(target_relation) %}
  {% do return(adapter.dispatch('scalar_function_create_replace_signature_sql', 'dbt')(target_relation)) %}
{% endmacro %}
{% macro default__scalar_function_create_replace_signature_sql(target_relation) -%}
create or replace function {{ target_relation }} ({{ formatted_scalar_function_args_sql() }})
returns {{ model.returns.data_type }} {{ scalar_function_volatility_sql() }} as
{%- endmacro %}

{% macro formatted_scalar_function_args_sql() %}
  {% do return(adapter.dispatch('formatted_scalar_function_args_sql', 'dbt')()) %}
{% endmacro %}
{% macro default__formatted_scalar_function_args_sql() -%}
  {% for argument in model.arguments -%}
    {{ argument.name }} {{ argument.data_type }}
    {%- if argument.get('default_value') is not none %} default {{ argument.default_value }}{% endif -%}
    {{ ', ' if not loop.last }}
  {%- endfor %}
{%- endmacro %}

{% macro scalar_function_body_sql() %}
  {% do return(adapter.dispatch('scalar_function_body_sql', 'dbt')()) %}
{% endmacro %}
{% macro default__scalar_function_body_sql() -%}
  {{ rabbet_literal(model.compiled_code) }} language sql
{%- endmacro %}

{% macro scalar_function_volatility_sql() %}
  {% do return(adapter.dispatch('scalar_function_volatility_sql', 'dbt')()) %}
{% endmacro %}
{% macro default__scalar_function_volatility_sql() -%}
  {% set keywords = {'deterministic': 'immutable', 'stable': 'stable', 'non-deterministic': 'volatile'} -%}
  {{ keywords.get(model.config.get('volatility'), '') }}
{%- endmacro %}
