{#
  Running a Python model. Its code leaves rows where SQL can read them, and from there it is built as any model is.

  An adapter that runs Python has its own `rabbet_check_python_model`, `rabbet_python_writer` and `rabbet_submit_python`.
#}

{# Called before any hook, to refuse a config that cannot work. #}
{% macro rabbet_check_python_model() %}{% do adapter.dispatch('rabbet_check_python_model', 'dbt')() %}{% endmacro %}
{% macro default__rabbet_check_python_model() %}{% do rabbet_unsupported('a Python model') %}{% endmacro %}

{# The model's code, and after it the code that runs the model and writes its rows to the relation. #}
{% macro rabbet_python_writer(temporary, relation, compiled_code) %}
  {% do return(adapter.dispatch('rabbet_python_writer', 'dbt')(temporary, relation, compiled_code)) %}
{% endmacro %}
{% macro default__rabbet_python_writer(temporary, relation, compiled_code) %}{% do rabbet_unsupported('a Python model') %}{% endmacro %}

{# Runs the code, and gives the response. The code is the model's own up to `last_line`. #}
{% macro rabbet_submit_python(code, last_line) %}
  {% do return(adapter.dispatch('rabbet_submit_python', 'dbt')(code, last_line)) %}
{% endmacro %}
{% macro default__rabbet_submit_python(code, last_line) %}{% do rabbet_unsupported('a Python model') %}{% endmacro %}

{# The query that gives the model's rows. For a Python model, asking for it runs the model. #}
{% macro rabbet_model_select(relation) %}
  {% if model.language != 'python' %}{% do return(sql) %}{% endif %}
  {% do return('select * from %s' % (adapter.dispatch('rabbet_stage_python', 'dbt')(relation),)) %}
{% endmacro %}

{# The job has a session of its own, so its rows need a real table. #}
{% macro default__rabbet_stage_python(relation) %}
  {% set staged = rabbet_with_stamp(relation, '__dbt_py').incorporate(type='table') %}
  {% do adapter.drop_earlier_stages(staged) %}
  {% do adapter.drop_after_node(staged) %}
  {% do rabbet_run_python(create_table_as(true, staged, compiled_code, 'python')) %}
  {% do return(staged) %}
{% endmacro %}

{% macro rabbet_run_python(code) %}{% call statement('main', language='python') %}{{ code }}{% endcall %}{% endmacro %}

{# As `rabbet_rebuild`. An adapter's own can spare the copy, where the job is able to write the table itself. #}
{% macro rabbet_rebuild_from_python(relation) %}
  {% set rebuild = dbt.default__rabbet_rebuild_from_python if config.get('sql_header') else adapter.dispatch('rabbet_rebuild_from_python', 'dbt') %}
  {% do return(rebuild(relation)) %}
{% endmacro %}
{% macro default__rabbet_rebuild_from_python(relation) %}
  {% do return(rabbet_rebuild(relation, rabbet_model_select(relation))) %}
{% endmacro %}

{# The model's `submission_method`, which must be one of these. The first is the default. #}
{% macro rabbet_submission_method(choices, of_profile=none) %}
  {% set chosen = config.get('submission_method') or of_profile or choices[0] %}
  {% if chosen not in choices %}
    {% do exceptions.raise_compiler_error('`submission_method` must be one of %s, not %s' % (choices | join(', '), chosen)) %}
  {% endif %}
  {% do return(chosen) %}
{% endmacro %}

{# Code that turns what a model returned, `df`, into a data frame of the session `spark`. #}
{% macro rabbet_as_spark_frame() -%}
if any(kind.__module__.startswith("pandas") for kind in type(df).__mro__):
    try:
        # This way, as under dbt, a NaN becomes a null. It is refused in ANSI mode.
        import pyspark.pandas
        df = pyspark.pandas.DataFrame(df).to_spark()
    except Exception:
        df = spark.createDataFrame(df)
elif hasattr(type(df), "to_spark"):
    df = df.to_spark()
elif not hasattr(type(df), "sparkSession"):
    raise TypeError(f"`model` must return a data frame of Spark or pandas, and returned {type(df)}")
{%- endmacro %}
