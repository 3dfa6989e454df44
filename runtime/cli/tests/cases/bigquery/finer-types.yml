about: A batch of a finer type widens the column or fails, and no change of type rounds a stored value.
files:
  macros/two.sql: |
    {% macro two(first, later) %}
      {{ config(materialized='incremental', **kwargs) }} select {{ later if is_incremental() else first }} as v
    {% endmacro %}
  models/cents.sql: |
    {{ two("cast(1 as int64)", "cast(19.99 as numeric)") }}
  models/timed.sql: |
    {{ two("date '2024-01-01'", "datetime '2024-01-02 03:04:05'") }}
  models/guarded.sql: |
    {{ two("date '2024-01-01'", "datetime '2024-01-02 03:04:05'", on_schema_change='sync_all_columns') }}
  models/synced.sql: |
    {{ two("cast(10.49 as numeric)", "cast(7 as int64)", on_schema_change='sync_all_columns') }}
  models/neither.sql: |
    {{ two("9007199254740993", "cast(0.5 as float64)") }}
steps:
  - run: run
  - sql: "create row access policy everyone on {{ ref('guarded') }} grant to ('allAuthenticatedUsers') filter using (true)"
  - {run: run, statuses: {guarded: error, neither: error}}
  - sql: "drop row access policy everyone on {{ ref('guarded') }}"
  - {table: cents, columns: v, rows: [[1], [19.99]]}
  - {table: timed, columns: v, rows: [["2024-01-01 00:00:00"], ["2024-01-02 03:04:05"]]}
  - {table: guarded, columns: v, rows: [["2024-01-01"]]}
  - {table: synced, columns: v, rows: [[10.49], [7]]}
  - {table: neither, columns: v, rows: [[9007199254740993]]}
