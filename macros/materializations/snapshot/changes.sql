{#
  The SQL of a snapshot. The staged table has a row for each version to add (`dbt_change_type` is `insert`) and for
  each to close (`update` or `delete`), which is the shape that projects' own `snapshot_merge_sql` expect.
  A row of the type `repeated` fails the snapshot before that.
#}

{% macro build_snapshot_table(strategy, sql) %}
  {% do return(adapter.dispatch('build_snapshot_table', 'dbt')(strategy, sql)) %}
{% endmacro %}
{% macro default__build_snapshot_table(strategy, sql) -%}
  {% set meta = rabbet_snapshot_columns() -%}
select *,
  {{ strategy.scd_id }} as {{ meta.dbt_scd_id }},
  {%- for name in [meta.dbt_updated_at, meta.dbt_valid_from] %}
  {{ strategy.updated_at }} as {{ name }},
  {%- endfor %}
  {{ get_dbt_valid_to_current(strategy, meta) }}
  {%- if rabbet_hard_deletes(strategy) == 'new_record' %},
  'False' as {{ meta.dbt_is_deleted }}
  {%- endif %}
from (
{{ sql }}
) as snapshot_query
{%- endmacro %}

{% macro build_snapshot_staging_table(strategy, sql, target_relation) %}
  {% set staged = make_temp_relation(target_relation) %}
  {% set changes = snapshot_staging_table(strategy, sql, target_relation) %}
  {% do adapter.stage(create_table_as(true, staged, changes), staged, target_relation) %}
  {% if not rabbet_snapshot_guard(strategy) %}{% do rabbet_check_snapshot_changes(strategy, staged, target_relation) %}{% endif %}
  {% do return(staged) %}
{% endmacro %}

{% macro snapshot_staging_table(strategy, source_sql, target_relation) %}
  {% do return(adapter.dispatch('snapshot_staging_table', 'dbt')(strategy, source_sql, target_relation)) %}
{% endmacro %}
{% macro default__snapshot_staging_table(strategy, source_sql, target_relation) -%}
  {% set meta, deletes = rabbet_snapshot_columns(), rabbet_hard_deletes(strategy) -%}
  {% set keys = rabbet_snapshot_key_aliases(strategy.unique_key) -%}
  {% set names = get_columns_in_query(source_sql) -%}
  {% set held = [] -%}
  {% for column in adapter.get_exact_columns(target_relation) %}{% do held.append(adapter.name_key(column.name)) %}{% endfor -%}
  {% set new_row, old_row = [], [] -%}
  {% for name in names -%}
    {% do new_row.append('source_data.{0} as {0}'.format(adapter.quote(name))) -%}
    {% do old_row.append(('snapshotted_data.' if adapter.name_key(name) in held else 'source_data.') ~ adapter.quote(name)) -%}
  {% endfor -%}
  {% for key in keys %}{% do new_row.append('source_data.{0} as {0}'.format(key)) %}{% do old_row.append('snapshotted_data.' ~ key) %}{% endfor -%}

  {% set same_key = unique_key_join_on(strategy.unique_key, 'snapshotted_data', 'source_data') -%}
  {% set old_id, changed_at, now = 'snapshotted_data.' ~ meta.dbt_scd_id, 'source_data.rabbet_changed_at', snapshot_get_time() -%}
  {% set was_deleted = "coalesce(snapshotted_data.%s, 'False') = 'True'" % meta.dbt_is_deleted
                       if deletes == 'new_record' else 'false' -%}
  {% set is_changed = '((%s) or %s)' % (strategy.row_changed, was_deleted) -%}
  {# dbt's helpers look at the key, which can be null here. So they count only where the project's say something else. -#}
  {% set has_own_test = rabbet_tests_key_otherwise(strategy, unique_key_is_null, 'is null') -%}
  {% set is_new = unique_key_is_null(strategy.unique_key, 'snapshotted_data') if has_own_test else old_id ~ ' is null' -%}
  {% set is_gone = unique_key_is_null(strategy.unique_key, 'source_data') if has_own_test else 'source_data.rabbet_scd_id is null' -%}
  {% set is_held = '(%s) and ' % unique_key_is_not_null(strategy.unique_key, 'snapshotted_data')
                   if rabbet_tests_key_otherwise(strategy, unique_key_is_not_null, 'is not null') else '' -%}
  {# A row that a dry run or a sample leaves out has not been deleted. -#}
  {% set sees_all = not (flags.EMPTY or invocation_args_dict.get('sample')) -%}
  {% set gone -%}
from snapshotted_data left join source_data on {{ same_key }}
where ({{ is_gone }}) and not ({{ was_deleted }})
  {%- endset -%}

with snapshot_query as (
{{ source_sql }}
),
source_data as (
  select *, {{ unique_key_fields(strategy.unique_key) }},
    {{ strategy.updated_at }} as rabbet_changed_at, {{ strategy.scd_id }} as rabbet_scd_id
  from snapshot_query
),
snapshotted_data as (
  {#- A table can hold a key twice from before such rows were refused. Only its latest version gets a successor. #}
  select *, {{ unique_key_fields(strategy.unique_key) }}, row_number() over (
    partition by {{ rabbet_as_list(strategy.unique_key) | join(', ') }} order by {{ meta.dbt_valid_from }} desc
  ) as rabbet_age
  from {{ target_relation }}
  where {{ rabbet_is_current(meta.dbt_valid_to) }}
)
{{ rabbet_change(strategy, 'insert', new_row, changed_at, rabbet_open_end(changed_at), 'source_data.rabbet_scd_id') }}
from source_data left join snapshotted_data on {{ same_key }}
where ({{ is_new }}) or ({{ is_held }}snapshotted_data.rabbet_age = 1 and {{ is_changed }})
union all
{{ rabbet_change(strategy, 'repeated', new_row, changed_at, rabbet_open_end(changed_at), 'source_data.rabbet_scd_id') }}
from source_data join (
  select {{ keys | join(', ') }} from source_data group by {{ keys | join(', ') }} having count(*) > 1
) as rabbet_repeats on {{ unique_key_join_on(strategy.unique_key, 'rabbet_repeats', 'source_data') }}
union all
{{ rabbet_change(strategy, 'update', new_row, changed_at, changed_at, old_id) }}
from source_data join snapshotted_data on {{ same_key }}
where {{ is_changed }}
  {%- if deletes in ['invalidate', 'new_record'] and sees_all %}
union all
{{ rabbet_change(strategy, 'delete', new_row, now, now, old_id) }}
{{ gone }}
  {%- endif %}
  {%- if deletes == 'new_record' and sees_all %}
union all
{{ rabbet_change(
  strategy, 'insert', old_row, now, 'snapshotted_data.' ~ meta.dbt_valid_to, snapshot_hash_arguments([old_id, now]), 'True'
) }}
{{ gone }}
  {%- endif %}
{%- endmacro %}

{% macro rabbet_tests_key_otherwise(strategy, test, usual) %}
  {% set plain = 'held.%s %s' % (rabbet_snapshot_key_aliases(strategy.unique_key)[0], usual) %}
  {% do return((test(strategy.unique_key, 'held') | lower).split() != plain.split()) %}
{% endmacro %}

{% macro rabbet_change(strategy, type, row, starts, ends, id, is_deleted='False') -%}
  {% set meta = rabbet_snapshot_columns() -%}
select '{{ type }}' as dbt_change_type, {{ row | join(', ') }},
  {{ starts }} as {{ meta.dbt_updated_at }}, {{ starts }} as {{ meta.dbt_valid_from }}, {{ ends }} as {{ meta.dbt_valid_to }},
  {{ id }} as {{ meta.dbt_scd_id }}
  {%- if rabbet_hard_deletes(strategy) == 'new_record' %}, '{{ is_deleted }}' as {{ meta.dbt_is_deleted }}{% endif %}
{%- endmacro %}

{# Closing comes first: a row that returns can have the id of an earlier version. #}
{% macro snapshot_merge_sql(target, source, insert_cols) %}
  {% do return(adapter.dispatch('snapshot_merge_sql', 'dbt')(target, source, insert_cols)) %}
{% endmacro %}
{% macro default__snapshot_merge_sql(target, source, insert_cols) -%}
  {% set meta = rabbet_snapshot_columns() -%}
update {{ target }} as versions set {{ meta.dbt_valid_to }} = changes.{{ meta.dbt_valid_to }}
from {{ source }} as changes
where changes.dbt_change_type <> 'insert'
  and cast(changes.{{ meta.dbt_scd_id }} as varchar) = cast(versions.{{ meta.dbt_scd_id }} as varchar)
  and {{ rabbet_is_current('versions.' ~ meta.dbt_valid_to) }};

insert into {{ target }} ({{ insert_cols | join(', ') }})
select {{ insert_cols | join(', ') }} from {{ source }} where dbt_change_type = 'insert';
{%- endmacro %}

{# For a warehouse that cannot update: fills `next`, an empty twin of the table, with every version as it is to be. #}
{% macro rabbet_snapshot_rewrite_sql(next, target, source, insert_cols) -%}
  {% set meta, columns = rabbet_snapshot_columns(), adapter.get_exact_columns(target) -%}
insert into {{ next }} ({{ columns | map(attribute='quoted') | join(', ') }})
select {% for column in columns -%}
  {% set held = 'rabbet_versions.' ~ column.quoted -%}
  {% if column.name | lower == meta.dbt_valid_to | trim('`"') | lower -%}
    case when rabbet_closed.rabbet_count > 0 and {{ rabbet_is_current(held) }} then rabbet_closed.rabbet_end else {{ held }} end
  {%- else %}{{ held }}{% endif %}{{ ', ' if not loop.last }}
  {%- endfor %}
from {{ target }} as rabbet_versions
left join (
  select {{ meta.dbt_scd_id }} as rabbet_id, min({{ meta.dbt_valid_to }}) as rabbet_end, count(*) as rabbet_count
  from {{ source }} where dbt_change_type <> 'insert' group by {{ meta.dbt_scd_id }}
) as rabbet_closed on rabbet_closed.rabbet_id = rabbet_versions.{{ meta.dbt_scd_id }};
insert into {{ next }} ({{ insert_cols | join(', ') }})
select {{ insert_cols | join(', ') }} from {{ source }} where dbt_change_type = 'insert'
{%- endmacro %}

{# The same in one statement, for a warehouse whose statements each commit alone. #}
{% macro rabbet_merge_snapshot(target, source, insert_cols) -%}
  {% set meta = rabbet_snapshot_columns() -%}
merge into {{ target }} as versions
using {{ source }} as changes
on changes.{{ meta.dbt_scd_id }} = versions.{{ meta.dbt_scd_id }} and changes.dbt_change_type <> 'insert'
  and {{ rabbet_is_current('versions.' ~ meta.dbt_valid_to) }}
when matched then update set {{ meta.dbt_valid_to }} = changes.{{ meta.dbt_valid_to }}
when not matched and changes.dbt_change_type = 'insert' then
  insert ({{ insert_cols | join(', ') }}) values (changes.{{ insert_cols | join(', changes.') }})
{%- endmacro %}

{# A custom strategy may name only the older `invalidate_hard_deletes`. #}
{% macro rabbet_hard_deletes(strategy) -%}
  {{ strategy.get('hard_deletes') or ('invalidate' if strategy.get('invalidate_hard_deletes') else 'ignore') }}
{%- endmacro %}

{% macro rabbet_is_current(valid_to) -%}
  {% set marker = config.get('dbt_valid_to_current') -%}
  ({{ valid_to }} is null{% if marker %} or {{ valid_to }} = {{ marker }}{% endif %})
{%- endmacro %}

{# The `nullif` gives the value the type of `time`. #}
{% macro rabbet_open_end(time) -%}
  coalesce(nullif({{ time }}, {{ time }}), {{ config.get('dbt_valid_to_current') or 'null' }})
{%- endmacro %}

{% macro get_dbt_valid_to_current(strategy, columns) -%}
  {{ rabbet_open_end(strategy.updated_at) }} as {{ columns.dbt_valid_to }}
{%- endmacro %}

{% macro rabbet_snapshot_key_aliases(unique_key) %}
  {% if unique_key is string %}{% do return(['dbt_unique_key']) %}{% endif %}
  {% set aliases = [] %}
  {% for _ in unique_key %}{% do aliases.append('dbt_unique_key_' ~ loop.index) %}{% endfor %}
  {% do return(aliases) %}
{% endmacro %}

{% macro unique_key_fields(unique_key) -%}
  {% for part, alias in zip(rabbet_as_list(unique_key), rabbet_snapshot_key_aliases(unique_key)) -%}
    {{ ', ' if not loop.first }}{{ part }} as {{ alias }}
  {%- endfor %}
{%- endmacro %}

{# A null matches a null, unless the project's flag or its own `equals` says otherwise. #}
{% macro unique_key_join_on(unique_key, identifier, from_identifier) -%}
  {% set has_own_equals = unique_key is not string and adapter.is_overridden(['equals']) -%}
  {% for alias in rabbet_snapshot_key_aliases(unique_key) -%}
    {% set left, right = identifier ~ '.' ~ alias, from_identifier ~ '.' ~ alias -%}
    {{ ' and ' if not loop.first }}
    {{- equals(left, right) if has_own_equals
        else left ~ ' = ' ~ right if adapter.nulls_match() is false else rabbet_null_safe_equal(left, right) }}
  {%- endfor %}
{%- endmacro %}

{% macro unique_key_is_null(unique_key, identifier) -%}
  {{ identifier }}.{{ rabbet_snapshot_key_aliases(unique_key)[0] }} is null
{%- endmacro %}

{% macro unique_key_is_not_null(unique_key, identifier) -%}
  {{ identifier }}.{{ rabbet_snapshot_key_aliases(unique_key)[0] }} is not null
{%- endmacro %}
