{#
  Drops for a project's own materializations and hooks. While a node is built, a drop takes only the project's own
  views with it, and that of the node's backup first moves what depends on it. An operation drops as it asks.
#}

{% macro postgres__drop_table(relation) %}{% do return(postgres_drop_sql(relation.incorporate(type='table'))) %}{% endmacro %}

{% macro postgres__drop_view(relation) %}{% do return(postgres_drop_sql(relation.incorporate(type='view'))) %}{% endmacro %}

{% macro postgres__drop_materialized_view(relation) %}
  {% do return(postgres_drop_sql(relation.incorporate(type='materialized_view'))) %}
{% endmacro %}

{% macro postgres_drop_sql(relation) %}
  {% set drop = postgres_plain_drop_sql(relation) %}
  {% if not (execute and model is defined and model and model.get('resource_type') in ['model', 'seed', 'snapshot', 'test', 'source']) %}
    {% do return(drop ~ ' cascade') %}
  {% endif %}
  {% set own = api.Relation.create(model.database, model.schema, model.get('alias') or model.identifier) %}
  {% if relation.render() == make_backup_relation(own, relation.type).render() and load_cached_relation(own) %}
    {% do return(postgres_lock_with_dependents_sql(relation) ~ ';\n' ~ postgres_move_and_drop_sql(relation, own)) %}
  {% endif %}
  {# The survey is made now, and the script may run later. Whatever comes in between stops the drop. #}
  {% set survey = postgres_survey(relation) %}
  {% if survey.is_bare %}{% do return(drop) %}{% endif %}
  {% set block %}
declare
  root oid := to_regclass({{ rabbet_literal(relation) }});
  item record;
begin
  for item in
    select pg_describe_object(o.class, o.id, 0) as name, {{ postgres_removal() }} as removal,
      o.home = root and o.class <> 'pg_publication_rel'::regclass
        or {{ postgres_may_go("'{%s}'::oid[]" % (survey.remade | join(','))) }} as may_go
    from ({{ postgres_dependents('root') }}) o order by o.depth desc
  loop
    if not coalesce(item.may_go, false) then
      raise exception '% would be dropped with %', item.name, root::regclass
        using hint = 'no node of this project makes it; drop it yourself, or use a built-in materialization, which keeps it';
    end if;
    execute item.removal;
  end loop;
  execute {{ rabbet_literal(drop) }};
end
  {% endset %}
  {% do return('do ' ~ rabbet_literal(block)) %}
{% endmacro %}
