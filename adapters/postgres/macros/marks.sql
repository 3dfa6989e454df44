{# A table's mark is a constraint that checks nothing, named `rabbet_mark_v1_<mark>`. It goes when the table does. #}

{% macro postgres__rabbet_marks(schema) %}
  {% set listing %}
select c.relname, split_part(k.conname, '_', 4)
from pg_constraint k join pg_class c on c.oid = k.conrelid
where {{ postgres_is_mark('k.conname') }} and k.connamespace = to_regnamespace({{ rabbet_literal(rabbet_schema_name(schema)) }})
  {% endset %}
  {% do return(run_query(listing)) %}
{% endmacro %}

{# A role that only writes rows cannot replace the table either, so it needs no mark. #}
{% macro postgres__rabbet_set_mark(relation, held, mark) %}
  {% set block %}
begin
  {%- if held %}
  alter table {{ relation }} drop constraint if exists rabbet_mark_v1_{{ held }};
  {%- endif %}
  {%- if mark %}
  alter table {{ relation }} add constraint rabbet_mark_v1_{{ mark }} check (true) not valid;
  {%- endif %}
exception when duplicate_object or insufficient_privilege or wrong_object_type then null;
end
  {% endset %}
  {% do adapter.lock_relation(relation) %}
  {% call statement() %}do {{ rabbet_literal(block) }}{% endcall %}
{% endmacro %}

{% macro postgres_is_mark(name) %}{{ name }} ~ '^rabbet_mark_v1_'{% endmacro %}
