about: The empty-source probe runs under the model's `query_settings`, and a skip does not hide a new column.
project: {models: {+materialized: incremental, +skip_merge_on_empty_source: true}}
files:
  models/unseen.sql: |
    {{ config(query_settings={'join_use_nulls': 1}) }}
    select fresh.number + 1 as id from numbers({{ var('rows', 2) }}) as fresh
    {% if is_incremental() %}left join {{ this }} as held on held.id = fresh.number + 1 where held.id is null{% endif %}
  macros/idle.sql: |
    {% macro idle(mode) %}
      {{ config(on_schema_change=mode) }} select 1 as id {{ ", 'x' as note where 0" if is_incremental() }}
    {% endmacro %}
  models/grown.sql: "{{ idle('append_new_columns') }}"
  models/strict.sql: "{{ idle('fail') }}"
steps:
  - run: run
  - {run: run, vars: {rows: 4}, statuses: {strict: error}, skips: {unseen: null, grown: empty_source}}
  - {table: unseen, columns: id, rows: [[1], [2], [3], [4]]}
  - {table: grown, columns: "id, note", rows: [[1, null]]}
  - {run: run --select unseen, vars: {rows: 4}, skips: {unseen: empty_source}}
