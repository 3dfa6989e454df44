{# The Python that follows a model's own, and makes its argument `dbt`. #}

{% macro py_script_postfix(model) -%}
# COMMAND ----------
# rabbet generates what follows.

{{ build_ref_function(model) }}


{{ build_source_function(model) }}


{{ build_config_dict(model) }}


class dbtObj:
    class config:
        get = staticmethod(lambda key, default=None: config_dict.get(key, default))
        meta_get = staticmethod(lambda key, default=None: meta_dict.get(key, default))

        def __init__(self, *args, **kwargs):
            """The settings were read when the project was parsed."""

    class This:
        database, schema, identifier = {{ rabbet_python_literal([this.database, this.schema, this.identifier]) }}

        def __repr__(self):
            return {{ rabbet_python_literal(resolve_model_name(this) | trim) }}

    this = This()
    is_incremental = {{ true if is_incremental() else false }}

    def __init__(self, load):
        self._load = load

    def ref(self, *names, **version):
        return ref(*names, dbt_load_df_function=self._load, **version)

    def source(self, *names):
        return source(*names, dbt_load_df_function=self._load)


# COMMAND ----------
{{ py_script_comment() }}
{%- endmacro %}

{% macro py_script_comment() %}{% endmacro %}

{% macro build_ref_function(model) -%}
  {% set names = {} -%}
  {% for named in model.refs -%}
    {% set path, version = [named.get('package'), named.name] | select | list, named.get('version') -%}
    {% set key = (path + (['v%s' % version] if version else [])) | join('.') -%}
    {% do names.update({key: rabbet_python_name(ref(*path, v=version))}) -%}
  {% endfor -%}
def ref(*names, dbt_load_df_function, v=None, version=None):
    key = ".".join(names) + (f".v{v or version}" if v or version else "")
    return dbt_load_df_function({{ rabbet_python_literal(names) }}[key])
{%- endmacro %}

{% macro build_source_function(model) -%}
  {% set names = {} -%}
  {% for path in model.sources %}{% do names.update({path | join('.'): rabbet_python_name(source(*path))}) %}{% endfor -%}
def source(*names, dbt_load_df_function):
    return dbt_load_df_function({{ rabbet_python_literal(names) }}[".".join(names)])
{%- endmacro %}

{# A key that is not set is left out, so that each call gets its own default. #}
{% macro build_config_dict(model) -%}
  {% set configs, metas, meta = {}, {}, model.config.get('meta') or {} -%}
  {% for key in model.config.get('config_keys_used') or [] if key in model.config %}{% do configs.update({key: model.config[key]}) %}{% endfor -%}
  {% for key in model.config.get('meta_keys_used') or [] if key in meta %}{% do metas.update({key: meta[key]}) %}{% endfor -%}
config_dict = {{ rabbet_python_literal(configs) }}
meta_dict = {{ rabbet_python_literal(metas) }}
{%- endmacro %}

{% macro resolve_model_name(input_model_name) %}
  {% do return(adapter.dispatch('resolve_model_name', 'dbt')(input_model_name)) %}
{% endmacro %}
{% macro default__resolve_model_name(input_model_name) %}{% do return(input_model_name | string) %}{% endmacro %}

{# A data frame is loaded by a name, so the filter of `--empty` or `--sample` is left off. A project's `ref` may give text. #}
{% macro rabbet_python_name(relation) %}
  {% do return(resolve_model_name(relation if relation is string else relation.render()) | trim) %}
{% endmacro %}

{% macro rabbet_python_literal(value) %}{% do return('%r' % (value,)) %}{% endmacro %}
