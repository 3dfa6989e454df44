{% macro mysql__rabbet_default_strategy(unique_key) %}{% do return('delete+insert' if unique_key else 'append') %}{% endmacro %}

{% macro mysql__rabbet_null_safe_equal(left, right) %}{{ left }} <=> {{ right }}{% endmacro %}

{# The usual collations take `a` for `A` and for `á`, and a snapshot would miss that change. #}
{% macro mysql__rabbet_differs(old, new) -%}
  {% set bytes = 'cast(convert(%s using utf8mb4) as binary)' -%}
  ({{ old }} <> {{ new }} or (charset({{ old }}) <> 'binary' and charset({{ new }}) <> 'binary' and {{ bytes % old }} <> {{ bytes % new }}))
{%- endmacro %}

{# The grouping has the server store and index the changes. #}
{% macro mysql__snapshot_merge_sql(target, source, insert_cols) -%}
  {% set meta = rabbet_snapshot_columns() -%}
update {{ target }} as versions
join (
  select {{ meta.dbt_scd_id }} as closed_id, max({{ meta.dbt_valid_to }}) as closed_at
  from {{ source }} where dbt_change_type <> 'insert' group by {{ meta.dbt_scd_id }}
) as changes on changes.closed_id = versions.{{ meta.dbt_scd_id }}
set versions.{{ meta.dbt_valid_to }} = changes.closed_at
where {{ rabbet_is_current('versions.' ~ meta.dbt_valid_to) }};

insert into {{ target }} ({{ insert_cols | join(', ') }})
select {{ insert_cols | join(', ') }} from {{ source }} where dbt_change_type = 'insert'
{%- endmacro %}

{# An id is only ever compared with its own copy, so a table can go on under either hash. #}
{% macro mysql__snapshot_hash_arguments(args) -%}
  {% set text %}concat_ws('|'{% for part in args %}, coalesce(cast({{ part }} as char), ''){% endfor %}){% endset -%}
  {{ 'md5(%s)' % text if mysql_has_md5() else 'left(sha2(%s, 256), 32)' % text }}
{%- endmacro %}

{# From 9.6 on MySQL keeps it in a component, and not every user may see which are installed. #}
{% macro mysql_has_md5() %}
  {% if not execute %}{% do return(true) %}{% endif %}
  {% set version, sees_components = run_query(
    "select version(), count(*) from information_schema.tables where table_schema = 'mysql' and table_name = 'component'"
  ).rows[0] %}
  {% set major, minor = version.split('.')[:2] | map('int') %}
  {% if 'MariaDB' in version or (major, minor) < (9, 6) %}{% do return(true) %}{% endif %}
  {% do return(sees_components and run_query("select 1 from mysql.component where component_urn like '%classic_hashing'") | length) %}
{% endmacro %}

{% macro mysql__snapshot_get_time() %}{{ current_timestamp() }}{% endmacro %}

{% macro mysql__snapshot_string_as_time(timestamp) %}cast({{ rabbet_literal(timestamp) }} as datetime(6)){% endmacro %}
