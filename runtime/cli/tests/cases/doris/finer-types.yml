about: A batch of a finer type widens the column or fails, and no change of type rounds a stored value.
files:
  macros/two.sql: |
    {% macro two(first, later) %}
      {{ config(materialized='incremental', **kwargs) }} select {{ later if is_incremental() else first }} as v
    {% endmacro %}
  models/cents.sql: |
    {{ two("1", "19.99") }}
  models/timed.sql: |
    {{ two("cast('2024-01-01' as date)", "cast('2024-01-02 03:04:05' as datetime)") }}
  models/synced.sql: |
    {{ two("10.49", "7", on_schema_change='sync_all_columns') }}
  models/neither.sql: |
    {{ two("9007199254740993", "cast(0.5 as double)") }}
steps:
  - run: run
  - {run: run, statuses: {neither: error}}
  - {table: cents, columns: v, rows: [[1], [19.99]]}
  - {table: timed, columns: v, rows: [["2024-01-01 00:00:00"], ["2024-01-02 03:04:05"]]}
  - {table: synced, columns: v, rows: [[10.49], [7]]}
  - {table: neither, columns: v, rows: [[9007199254740993]]}
