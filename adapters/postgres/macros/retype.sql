{#
  Changes a column's type in place, so that it keeps its position and its indexes. Postgres refuses that under a view,
  a policy or a rule, so those are dropped and made again in the same transaction.
#}
{% macro postgres__alter_column_type(relation, column_name, new_column_type) %}
  {% if not execute %}{% do return('') %}{% endif %}
  {% set column = adapter.quote(column_name) %}
  {# A cast to a sized string would cut values short in silence. Without one, Postgres refuses them. #}
  {% set conversion = '' if new_column_type.startswith(('character', 'varchar')) and not new_column_type.endswith(']')
                      else ' using cast(%s as %s)' % (column, new_column_type) %}
  {% set change = 'alter table %s alter column %s type %s%s' % (relation, column, new_column_type, conversion) %}
  {% call statement() %}{{ postgres_lock_with_dependents_sql(relation, column_name) }}{% endcall %}
  {% set block %}
declare
  root oid := {{ rabbet_literal(relation) }}::regclass;
  {{ postgres_remaking_variables(postgres_survey(relation, column_name)) }}
begin
  {{ postgres_saving('root', column_name) }}
  {{ postgres_remaking('root', 'execute %s;' % rabbet_literal(change), 'does not fit the new type of ' ~ column, column_name) }}
end
  {% endset %}
  {% call statement('alter_column_type') %}do {{ rabbet_literal(block) }}{% endcall %}
  {% do adapter.forget_dropped_dependents(relation) %}
{% endmacro %}
