{# Creating tables and views, and putting them in place. #}

{% macro redshift__create_table_as(temporary, relation, sql) -%}
  {% set storage = ['backup no' if config.get('backup') is false, dist(config.get('dist')), sort(config.get('sort_type'), config.get('sort'))] -%}
  {{ rabbet_create_table(temporary, relation, sql, options=storage | select | join(' ')) }}
{%- endmacro %}

{% macro dist(dist) %}
  {% if dist is not none and dist is not string %}
    {% do exceptions.raise_compiler_error('`dist` must be one column, or `all`, `even` or `auto`, not %s' % (dist,)) %}
  {% endif %}
  {% set style = (dist or 'auto') | trim | lower %}
  {% do return('' if style == 'auto' else 'diststyle ' ~ style if style in ['all', 'even'] else 'diststyle key distkey (%s)' % style) %}
{% endmacro %}

{% macro sort(sort_type, sort) %}
  {% if sort_type and sort_type not in ['compound', 'interleaved'] %}
    {% do exceptions.raise_compiler_error('`sort_type` must be `compound` or `interleaved`, not `%s`' % sort_type) %}
  {% endif %}
  {% do return('%s sortkey(%s)' % (sort_type or 'compound', rabbet_as_list(sort) | join(', ')) if sort else '') %}
{% endmacro %}

{% macro redshift__create_view_as(relation, sql) %}{{ redshift_view_sql('create', relation, sql) }}{% endmacro %}

{% macro redshift__get_replace_view_sql(relation, sql) %}{{ redshift_view_sql('create or replace', relation, sql) }}{% endmacro %}

{% macro redshift_view_sql(verb, relation, sql) -%}
  {{ rabbet_create_view(verb, relation, sql).rstrip(';') }}{{ ' with no schema binding' if not config.get('bind', true) }};
{%- endmacro %}

{# `alter view` has no `rename`. #}
{% macro redshift__rename_relation(from_relation, to_relation) -%}
  {% call statement('rename_relation') %}{{ get_rename_sql(from_relation, adapter.quote_as_configured(to_relation.identifier, 'identifier')) }}{% endcall %}
{%- endmacro %}

{% macro redshift__get_rename_view_sql(relation, new_name) %}{{ rabbet_rename_sql('table', relation, new_name) }}{% endmacro %}

{# A materialized view is dropped and made again, in one transaction. #}
{% macro redshift__rabbet_rebuild(relation, select) %}
  {% set existing = load_cached_relation(relation) %}
  {% if existing and (existing.is_materialized_view or relation.is_materialized_view) %}
    {% do adapter.begin() %}
    {% do adapter.drop_relation(existing) %}
  {% endif %}
  {% do return(dbt.default__rabbet_rebuild(relation, select)) %}
{% endmacro %}

{# Two drops that cascade to one view fail each other, so they come after the commit, one at a time. #}
{% macro redshift__rabbet_drop_backup(backup, relation) %}
  {% do adapter.drop_relation(backup) if target.allow_concurrent_drops | lower == 'true' else adapter.drop_in_turn(backup) %}
{% endmacro %}

{% macro redshift__get_drop_sql(relation) %}
  {% set sql = dbt.default__get_drop_sql(relation) | trim %}
  {% do return(sql.removesuffix(' cascade') if adapter.drop_without_cascade() else sql) %}
{% endmacro %}

{% macro redshift__adapter_drop_without_cascade() %}{% do return(target.drop_without_cascade | lower == 'true') %}{% endmacro %}

{% macro redshift__adapter_use_show_apis() %}{% do return(target.datasharing | lower == 'true') %}{% endmacro %}

{% macro redshift__rabbet_schema_name(relation) -%}
  {{ relation.without_identifier().include(database=relation.database | lower != target.database | lower) }}
{%- endmacro %}

{% macro redshift__rabbet_configure_session() %}
  {% if config.get('query_group') is not none and config.get('query_group') != target.query_group %}
    {% do adapter.reset_after_node() %}
    {% do run_query('set query_group to ' ~ rabbet_literal(config.get('query_group') | string)) %}
  {% endif %}
{% endmacro %}

{# `alter column … type` takes only a `varchar`, and no transaction. As in dbt, the views on the column go with it. #}
{% macro redshift__alter_column_type(relation, column_name, new_column_type) -%}
  {% set column, new = adapter.quote(column_name), adapter.quote(column_name ~ '__dbt_alter') -%}
  {% call statement('alter_column_type') -%}
alter table {{ relation }} add column {{ new }} {{ new_column_type }};
update {{ relation }} set {{ new }} = cast({{ column }} as {{ new_column_type }});
alter table {{ relation }} drop column {{ column }} cascade;
alter table {{ relation }} rename column {{ new }} to {{ column }}
  {%- endcall %}
  {%- do adapter.forget_dropped_dependents(relation) %}
{%- endmacro %}

{% macro redshift__alter_relation_comment(relation, relation_comment) -%}
  comment on {{ 'table' if relation.is_table else 'view' }} {{ relation }} is {{ rabbet_literal(relation_comment) }};
{%- endmacro %}

{# The columns of a late-binding view take no comments. #}
{% macro redshift__persist_docs(relation, model, for_relation=true, for_columns=true) %}
  {% if relation.type != 'function' %}
    {% do dbt.default__persist_docs(relation, model, for_relation, for_columns and not (relation.is_view and config.get('bind') is false)) %}
  {% endif %}
{% endmacro %}

{% macro redshift__formatted_scalar_function_args_sql() %}{{ model.arguments | map(attribute='data_type') | join(', ') }}{% endmacro %}

{% macro redshift__scalar_function_volatility_sql() %}{{ dbt.default__scalar_function_volatility_sql() or 'volatile' }}{% endmacro %}

{% macro redshift__get_relation_last_modified(information_schema, relations) %}
  {% call statement('last_modified', fetch_result=true) -%}
select n.nspname as "schema", c.relname as identifier, max(steps.start_time) as last_modified, {{ current_timestamp() }} as snapshotted_at
from sys_query_detail as steps
join pg_class as c on c.oid = steps.table_id
join pg_namespace as n on n.oid = c.relnamespace
where steps.step_name = 'insert' and (
    {%- for it in relations %}
  {{ 'or ' if not loop.first }}lower(n.nspname) = {{ rabbet_literal(it.schema | lower) }} and lower(c.relname) = {{ rabbet_literal(it.identifier | lower) }}
    {%- endfor %}
)
group by 1, 2
  {%- endcall %}
  {% do return(load_result('last_modified')) %}
{% endmacro %}
