{#
  A table's mark is a sequence beside it, named `rabbet_mark_v1_<mark>_<table>`. DuckDB cannot add a constraint to a
  table, and the table's comment is the project's.
#}

{% macro duckdb__rabbet_marks(schema) %}
  {% set listing %}
select lower(regexp_extract(sequence_name, '^rabbet_mark_v1_[a-z]+_(.*)$', 1)), split_part(sequence_name, '_', 4)
from duckdb_sequences()
where starts_with(sequence_name, 'rabbet_mark_v1_')
  and lower(database_name) = lower({{ rabbet_literal(schema.database) }})
  and lower(schema_name) = lower({{ rabbet_literal(schema.schema) }})
  {% endset %}
  {% do return(run_query(listing)) %}
{% endmacro %}

{% macro duckdb__rabbet_set_mark(relation, held, mark) %}
  {% call statement() %}
    {%- for verb, word in [('drop sequence if exists', held), ('create sequence if not exists', mark)] if word %}
{{ verb }} {{ relation.without_identifier() }}.{{ adapter.quote('rabbet_mark_v1_%s_%s' % (word, relation.identifier)) }};
    {%- endfor %}
  {% endcall %}
{% endmacro %}
