about: A string column grows to fit the batch, keeps its place, and never shrinks.
needs: {sized_strings: true}
project: {seeds: {+quote_columns: false, +column_types: {brief: varchar(2), roomy: varchar(20)}}}
files:
  seeds/raw.csv: |
    batch_no,id,brief,roomy
    1,1,ab,the first long one
    2,2,cd,the other long one
  models/grows.sql: |
    {{ config(materialized='incremental') }}
    {{ batch_of(ref('raw'), ('roomy' if is_incremental() else 'brief') ~ ' as code, id') }}
  models/stays.sql: |
    {{ config(materialized='incremental', on_schema_change='sync_all_columns') }}
    {{ batch_of(ref('raw'), ('brief' if is_incremental() else 'roomy') ~ ' as code, id') }}
steps:
  - run: build
  - {run: run, batch: 2}
  - table: grows
    columns: "{{ 'code, id' if var('declared').moves_retyped_columns else '*' }}"
    rows: [[ab, 1], [the other long one, 2]]
  - {table: stays, columns: "*", rows: [[the first long one, 1], [cd, 2]]}
