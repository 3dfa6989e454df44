about: A batch of a finer type widens the column or fails, and no change of type rounds a stored value.
files:
  macros/two.sql: |
    {% macro two(first, later) %}
      {{ config(materialized='incremental', **kwargs) }} select {{ later if is_incremental() else first }} as v
    {% endmacro %}
  models/cents.sql: |
    {{ two("1", "19.99", tblproperties={'delta.enableTypeWidening': 'true'}) }}
  models/fixed.sql: |
    {{ two("1", "19.99") }}
  models/fitting.sql: |
    {{ two("1", "cast(2 as bigint)") }}
  models/timed.sql: |
    {{ two("date '2024-01-01'", "timestamp '2024-01-02 03:04:05'") }}
  models/synced.sql: |
    {{ two("10.49", "7", on_schema_change='sync_all_columns') }}
steps:
  - run: run
  - {run: run, statuses: {fixed: error, timed: error}}
  - {table: cents, columns: v, rows: [[1], [19.99]]}
  - {table: fixed, columns: v, rows: [[1]]}
  - {table: fitting, columns: v, rows: [[1], [2]]}
  - {table: timed, columns: v, rows: [["2024-01-01"]]}
  - {table: synced, columns: v, rows: [[10.49], [7]]}
