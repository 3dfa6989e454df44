{# Hooks. One that is marked `transaction: false` runs with no transaction open. #}

{% macro run_hooks(hooks, inside_transaction=true) -%}
  {% for hook in hooks if hook.transaction == inside_transaction -%}
    {% if rabbet_witness %}{% do rabbet_witness.rendering_hook() %}{% endif -%}
    {% set text = render(hook.sql) | trim -%}
    {% if rabbet_witness %}{% do rabbet_witness.running_hook(text) %}{% endif -%}
    {% if text -%}
      {% if not inside_transaction %}{% do adapter.commit() %}{% endif -%}
      {% do adapter.reset_after_node() -%}
      {% call statement(auto_begin=inside_transaction) %}{{ text }}{% endcall -%}
    {% endif -%}
  {% endfor -%}
{% endmacro %}

{% macro make_hook_config(sql, inside_transaction) %}{{ tojson(dict(sql=sql, transaction=inside_transaction)) }}{% endmacro %}

{% macro before_begin(sql) %}{% do return(make_hook_config(sql, false)) %}{% endmacro %}

{% macro in_transaction(sql) %}{% do return(make_hook_config(sql, true)) %}{% endmacro %}

{% macro after_commit(sql) %}{% do return(make_hook_config(sql, false)) %}{% endmacro %}
