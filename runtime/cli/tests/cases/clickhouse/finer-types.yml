about: A batch of a finer type widens the column or fails, and no change of type rounds a stored value.
files:
  macros/two.sql: |
    {% macro two(first, later) %}
      {{ config(materialized='incremental', **kwargs) }} select {{ later if is_incremental() else first }} as v
    {% endmacro %}
  models/cents.sql: |
    {{ two("toInt32(1)", "toDecimal32('19.99', 2)") }}
  models/signed.sql: |
    {{ two("200", "-1") }}
  models/doubled.sql: |
    {{ two("toFloat32(0.5)", "0.123456789012") }}
  models/timed.sql: |
    {{ two("toDate('2024-01-01')", "toDateTime64('2024-01-02 03:04:05.5', 3)") }}
  models/listed.sql: |
    {{ two("[1]", "[1.5]") }}
  models/keyed.sql: |
    {{ two("toUInt32(1)", "toNullable(toUInt64(2))", order_by='v') }}
  models/synced.sql: |
    {{ two("10.49", "7", on_schema_change='sync_all_columns') }}
  models/spelled.sql: |
    {{ two("1", "'1.5'") }}
  models/neither.sql: |
    {{ two("9007199254740993", "0.5") }}
steps:
  - run: run
  - {run: run, statuses: {spelled: error, neither: error}}
  - {table: cents, columns: v, rows: [[1], [19.99]]}
  - {table: signed, columns: v, rows: [[200], [-1]]}
  - {table: doubled, columns: v, rows: [[0.5], [0.123456789012]]}
  - {table: timed, columns: toString(v), rows: [["2024-01-01 00:00:00.000"], ["2024-01-02 03:04:05.500"]]}
  - {table: listed, columns: "v[1]", rows: [[1], [1.5]]}
  - {table: keyed, columns: "v, toTypeName(v)", rows: [[1, UInt32], [2, UInt32]]}
  - {table: synced, columns: v, rows: [[10.49], [7]]}
  - {table: spelled, columns: v, rows: [[1]]}
  - {table: neither, columns: v, rows: [[9007199254740993]]}
