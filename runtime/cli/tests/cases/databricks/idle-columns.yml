about: An empty batch still adds its new column, or fails for it.
project: {models: {+materialized: incremental, +skip_merge_on_empty_source: true}}
files:
  macros/idle.sql: |
    {% macro idle(mode) %}
      {{ config(on_schema_change=mode) }} select 1 as id {{ ", 'x' as note where false" if is_incremental() }}
    {% endmacro %}
  models/grown.sql: "{{ idle('append_new_columns') }}"
  models/strict.sql: "{{ idle('fail') }}"
steps:
  - run: run
  - {run: run, statuses: {strict: error}, skips: {grown: empty_source}}
  - {table: grown, columns: "id, note", rows: [[1, null]]}
