about: "`insert_overwrite` replaces all rows, and a failed `delete+insert` or seed deletes none."
files:
  seeds/raw.csv: |
    batch_no,id,amount
    1,1,10
    1,2,20
    2,2,many
  seeds/sums.csv: |
    total
    5
  seeds/schema.yml: "seeds: [{name: sums, config: {column_types: {total: integer}}}]"
  models/whole.sql: |
    {{ config(materialized='incremental', incremental_strategy='insert_overwrite', skip_merge_on_empty_source=true) }}
    {{ batch_of(ref('raw'), 'amount, id' if is_incremental() else 'id, amount') }}
  models/keyed.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id') }}
    {{ batch_of(ref('raw'), 'id, ' ~ ('amount' if is_incremental() else 'cast(amount as integer) as amount')) }}
steps:
  - run: build
  - {run: run, batch: 2, statuses: {keyed: error}}
  - {table: whole, columns: "id, amount", rows: [[2, many]]}
  - {table: keyed, columns: "id, amount", rows: [[1, 10], [2, 20]]}
  - {run: run --select whole, batch: 3, skips: {whole: null}}
  - {table: whole, columns: id, rows: []}
  - write: {seeds/sums.csv: "total\n6\nmany\n"}
  - {run: seed --select sums, statuses: {sums: error}}
  - {run: seed --select sums --full-refresh, statuses: {sums: error}}
  - {table: sums, columns: total, rows: [[5]]}
