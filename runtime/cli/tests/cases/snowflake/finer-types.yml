about: A change of type never writes the table anew. What Snowflake cannot alter fails, unless the values fit.
files:
  macros/two.sql: |
    {% macro two(first, later) %}
      {{ config(materialized='incremental', **kwargs) }} select {{ later if is_incremental() else first }} as v
    {% endmacro %}
  models/longer.sql: |
    {{ two("cast(1.5 as number(2, 1))", "cast(100.5 as number(4, 1))") }}
  models/cents.sql: |
    {{ two("cast(1 as number(18, 0))", "cast(19.99 as number(4, 2))") }}
  models/timed.sql: |
    {{ two("cast('2024-01-01' as date)", "cast('2024-01-02 03:04:05' as timestamp_ntz)") }}
  models/synced.sql: |
    {{ two("cast(10.49 as number(10, 2))", "cast(7 as number(18, 0))", on_schema_change='sync_all_columns') }}
  models/worded.sql: |
    {{ two("cast(10.49 as number(10, 2))", "'free'", on_schema_change='sync_all_columns') }}
steps:
  - run: run
  - {run: run, statuses: {cents: error, timed: error, worded: error}}
  - {table: longer, columns: v, rows: [[1.5], [100.5]]}
  - {table: cents, columns: v, rows: [[1]]}
  - {table: timed, columns: v, rows: [["2024-01-01"]]}
  - {table: synced, columns: v, rows: [[10.49], [7]]}
  - {table: worded, columns: v, rows: [[10.49]]}
