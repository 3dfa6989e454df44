{# Python models. While one is built, its own process has the database, so SQL there can read the data frame itself. #}

{% macro duckdb__rabbet_check_python_model() %}{% endmacro %}

{% macro duckdb__rabbet_submit_python(code, last_line) %}
  {% do adapter.reset_after_node() %}
  {% do adapter.begin() %}
  {% do adapter.call_service('run_python', code=code, file=model.original_file_path, last_line=last_line) %}
  {% do return({'_message': 'OK'}) %}
{% endmacro %}

{% macro duckdb__rabbet_stage_python(relation) %}
  {% do rabbet_run_python(duckdb_registering(compiled_code)) %}
  {% do return('rabbet_python_rows') %}
{% endmacro %}

{% macro duckdb__rabbet_python_writer(temporary, relation, compiled_code) %}
  {% do return(py_write_table(temporary, relation, compiled_code)) %}
{% endmacro %}

{% macro py_write_table(temporary, relation, compiled_code, partitioned_by=none, sorted_by=none, table_options=none) -%}
  {% set creation = create_table_as(temporary, relation, 'select * from rabbet_python_rows') -%}
{{ duckdb_registering(compiled_code) }}
    con.execute({{ rabbet_python_literal(creation) }})
{% endmacro %}

{% macro duckdb_registering(compiled_code) -%}
{{ compiled_code }}


def materialize(df, con):
    con.register("rabbet_python_rows", df)
{%- endmacro %}
