{% materialization table, default, supported_languages=['sql', 'python'] %}
  {% set existing = load_cached_relation(this) %}
  {% set relation = this.incorporate(type='table') %}
  {% do rabbet_begin(relation) %}
  {% set backup = rabbet_rebuild_from_python(relation) if model.language == 'python' else rabbet_rebuild(relation, sql) %}
  {% do create_indexes(relation) %}
  {% do run_hooks(post_hooks) %}
  {% do rabbet_publish(relation, existing, rebuilt=true) %}
  {% do return(rabbet_commit(relation, backup)) %}
{% endmaterialization %}
