about: A batch of a finer type widens the column or fails, and no change of type rounds a stored value.
files:
  macros/two.sql: |
    {% macro two(first, later) %}
      {{ config(materialized='incremental', **kwargs) }} select {{ later if is_incremental() else first }} as v
    {% endmacro %}
  models/cents.sql: |
    {{ two("1", "19.99") }}
  models/recased.sql: |
    {{ config(materialized='incremental') }} select {{ '19.99 as V' if is_incremental() else '1 as v' }}
  models/large.sql: |
    {{ two("1", "5000000000") }}
  models/doubled.sql: |
    {{ two("cast(0.5 as float)", "0.123456789012e0") }}
  models/inexact.sql: |
    {{ two("1.5", "1.25e0") }}
  models/timed.sql: |
    {{ two("date '2024-01-01'", "timestamp '2024-01-02 03:04:05'") }}
  models/synced.sql: |
    {{ two("10.49", "7", on_schema_change='sync_all_columns') }}
  models/spelled.sql: |
    {{ two("1", "'1.5'") }}
  models/neither.sql: |
    {{ two("9007199254740993", "0.5e0") }}
steps:
  - run: run
  - {run: run, statuses: {spelled: error, neither: error}}
  - {table: cents, columns: v, rows: [[1], [19.99]]}
  - {table: large, columns: v, rows: [[1], [5000000000]]}
  - {table: doubled, columns: v, rows: [[0.5], [0.123456789012]]}
  - {table: inexact, columns: v, rows: [[1.5], [1.25]]}
  - {table: timed, columns: v, rows: [["2024-01-01 00:00:00"], ["2024-01-02 03:04:05"]]}
  - {table: synced, columns: v, rows: [[10.49], [7]]}
  - {table: spelled, columns: v, rows: [[1]]}
  - {table: neither, columns: v, rows: [[9007199254740993]]}
  - {table: recased, columns: v, rows: [[1], [19.99]]}
