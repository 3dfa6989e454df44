{#
  Where each query is billed, a check rides in the statement that it guards, and fails that statement before it changes
  anything. Only then are the rows looked at, by the queries that other warehouses always send.
#}

{#
  A condition that is true, unless `condition` holds: then it raises an error with the text `rabbet_guard`. The SQL must
  not have that text in one piece, since other errors quote it. None if the warehouse has no way to raise one.
#}
{% macro rabbet_fail_if(condition) %}{% do return(adapter.dispatch('rabbet_fail_if', 'dbt')(condition)) %}{% endmacro %}
{% macro default__rabbet_fail_if(condition) %}{% do return(none) %}{% endmacro %}

{# Runs the node's main statement. False if its guard stopped it. #}
{% macro rabbet_run_guarded(sql) %}
  {% do write(sql) %}
  {% set response = adapter.execute_guarded(sql) %}
  {% if response is not none %}{% do store_result('main', response=response) %}{% endif %}
  {% do return(response is not none) %}
{% endmacro %}
