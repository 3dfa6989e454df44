about: A column that the batch lacks is null in a replaced row, and keeps its value in a merged one. `ignore` refuses it.
project: {models: {+materialized: incremental, +unique_key: id, +on_schema_change: append_new_columns}}
files:
  macros/shrinking.sql: "{% macro shrinking() %}select 1 as id, {{ '2 as a' if is_incremental() else '1 as a, 1 as b' }}{% endmacro %}"
  models/replaced.sql: "{{ shrinking() }}"
  models/merged.sql: "{{ config(incremental_strategy='merge') }} {{ shrinking() }}"
  models/upserted.sql: "{{ config(incremental_strategy='auto') }} {{ shrinking() }}"
  models/ignoring.sql: "{{ config(on_schema_change='ignore') }} {{ shrinking() }}"
  models/retyped.sql: "{{ config(on_schema_change='fail') }} select 1 as id, {{ '1.5' if is_incremental() else 1 }} as a"
  models/widened.sql: "{{ config(on_schema_change='nonsense') }} select 1 as id, {{ '1.6' if is_incremental() else 1 }} as a"
steps:
  - run: run
  - {run: run, statuses: {ignoring: error, retyped: error}, prints: ["Retyped: a"]}
  - {table: replaced, columns: "*", rows: [[1, 2, null]]}
  - {table: merged, columns: "*", rows: [[1, 2, 1]]}
  - {table: upserted, columns: "*", rows: [[1, 2, 1]]}
  - {table: ignoring, columns: "*", rows: [[1, 1, 1]]}
  - {table: widened, columns: "*", rows: [[1, 1.6]]}
