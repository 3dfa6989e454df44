{# Functions that are written in Python. #}

{% macro scalar_function_python(target_relation) %}
  {% do return(adapter.dispatch('scalar_function_python', 'dbt')(target_relation)) %}
{% endmacro %}
{% macro default__scalar_function_python(target_relation) %}{% do rabbet_unsupported('a function in Python') %}{% endmacro %}

{% macro aggregate_function_python(target_relation) %}
  {% do return(adapter.dispatch('aggregate_function_python', 'dbt')(target_relation)) %}
{% endmacro %}
{% macro default__aggregate_function_python(target_relation) %}{% do rabbet_unsupported('an aggregate function in Python') %}{% endmacro %}

{% macro get_function_python_options() %}{% do return(adapter.dispatch('get_function_python_options', 'dbt')()) %}{% endmacro %}
{% macro default__get_function_python_options() -%}
  runtime_version = {{ rabbet_function_setting('runtime_version') }} handler = {{ rabbet_function_setting('entry_point') }}
  {{- ' packages = (%s)' % rabbet_literals(config.get('packages')) if config.get('packages') }}
{%- endmacro %}

{# A config that the function must have, as a literal. #}
{% macro rabbet_function_setting(name, prefix='') %}
  {% if not config.get(name) %}{% do exceptions.raise_compiler_error('a function in Python needs the config `%s`' % name) %}{% endif %}
  {% do return(rabbet_literal(prefix ~ config.get(name))) %}
{% endmacro %}

{% macro rabbet_literals(texts) -%}
  {% for text in rabbet_as_list(texts) %}{{ ', ' if not loop.first }}{{ rabbet_literal(text | string) }}{% endfor %}
{%- endmacro %}
