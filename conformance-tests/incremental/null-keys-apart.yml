about: With the flag `enable_truthy_nulls_equals_macro` off, a null in a key matches nothing, as in dbt.
needs: {null_keys_match: false}
strategies: [merge, delete+insert]
project:
  flags: {enable_truthy_nulls_equals_macro: false}
files:
  seeds/raw.csv: |
    batch_no,shop,id,state
    1,1,1,a
    1,1,,b
    2,1,1,c
    2,1,,d
  models/single_$strategy.sql: |
    {{ config(materialized='incremental', incremental_strategy='$strategy', unique_key='id') }}
    {{ batch_of(ref('raw'), 'id, state') }}
  models/composite_$strategy.sql: |
    {{ config(materialized='incremental', incremental_strategy='$strategy', unique_key=['shop', 'id']) }}
    {{ batch_of(ref('raw'), 'shop, id, state') }}
steps:
  - run: build
  - {run: run, batch: 2}
  - {table: single_$strategy, columns: "id, state", rows: &rows [[1, c], [null, b], [null, d]]}
  - {table: composite_$strategy, columns: "id, state", rows: *rows}
