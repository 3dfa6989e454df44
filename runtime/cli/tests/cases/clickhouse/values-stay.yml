about: No null turns into 0, no integer wraps, and no far date is clamped. A batch that cannot fit deletes nothing.
files:
  seeds/far.csv: |
    born_on,seen_at
    1950-01-01,2200-01-01T00:00:00.5
  seeds/typed.csv: |
    tags,price,small
    ,,
    "['a','b']",1.25,7
  seeds/schema.yml: |
    seeds: [{name: typed, config: {column_types: {tags: Array(String), price: "Nullable(Decimal(5, 2))", small: Nullable(UInt8)}}}]
  models/nulls.sql: |
    {{ config(materialized='incremental') }} select {{ 'cast(null as Nullable(UInt8))' if is_incremental() else 1 }} as amount
  models/wrapping.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id', order_by='amount') }}
    select 1 as id, {{ 300 if is_incremental() else 1 }} as amount
steps:
  - run: build
  - {run: run, statuses: {wrapping: error}, prints: [key column]}
  - {table: nulls, columns: amount, rows: [[1], [null]]}
  - {table: wrapping, columns: amount, rows: [[1]]}
  - {table: far, columns: "toString(born_on), toString(seen_at)", rows: [["1950-01-01", "2200-01-01 00:00:00.500000"]]}
  - write: {seeds/typed.csv: "tags,price,small\n[],1,300\n"}
  - {run: seed --select typed, statuses: {typed: error}}
  - {table: typed, columns: "length(tags), price, small", rows: [[2, 1.25, 7], [0, null, null]]}
