about: With the flag `enable_truthy_nulls_equals_macro` on, a key that is wholly null matches like any other.
strategies: [merge, delete+insert]
project:
  flags: {enable_truthy_nulls_equals_macro: true}
files:
  seeds/raw.csv: |
    batch_no,region,code,state
    1,1,,a
    1,2,7,b
    1,,,c
    2,1,,d
    2,,,e
  models/by_$strategy.sql: |
    {{ config(materialized='incremental', incremental_strategy='$strategy', unique_key=['region', 'code']) }}
    {{ batch_of(ref('raw'), 'region, code, state') }}
steps:
  - run: build
  - {run: run, batch: 2}
  - {table: by_$strategy, columns: "region, state", rows: [[1, d], [2, b], [null, e]]}
