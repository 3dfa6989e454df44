{# Grants follow a name here, but indexes go with a table. So an extract's indexed copy is made again in its likeness. #}
{% macro mysql__rabbet_refill_copy(fresh, copy) %}
  {% if not adapter.get_indexes(copy) %}{% do return(rabbet_put_in_place(fresh, copy)) %}{% endif %}
  {% set changes, alterations = rabbet_copy_column_changes(fresh, copy), [] %}
  {% for name in changes.gone %}{% do alterations.append('drop column ' ~ adapter.quote(name)) %}{% endfor %}
  {% for column in changes.wanted if column.name in get_list_of_column_names(changes.added) %}
    {% set place = get_list_of_column_names(changes.wanted).index(column.name) %}
    {% do alterations.append('%s column %s %s %s' % (
      'modify' if column.name in changes.moved else 'add', column.quoted, column.data_type,
      'after ' ~ changes.wanted[place - 1].quoted if place else 'first',
    )) %}
  {% endfor %}
  {% set indexed = make_intermediate_relation(copy, '__dbt_like') %}
  {% do adapter.drop_relation(indexed) %}
  {% do adapter.drop_after_node(indexed) %}
  {% do run_query('create table %s like %s' % (indexed, copy)) %}
  {% if alterations %}{% do run_query('alter table %s %s' % (indexed, alterations | join(', '))) %}{% endif %}
  {% do run_query('insert into %s select * from %s' % (indexed, fresh)) %}
  {% do adapter.drop_relation(fresh) %}
  {% do return(rabbet_put_in_place(indexed, copy)) %}
{% endmacro %}
