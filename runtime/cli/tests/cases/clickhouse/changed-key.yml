about: When the key or the strategy changes, the engine stops replacing by the old key. A project's own replacing table stays.
files:
  seeds/raw.csv: |
    batch_no,shop,id,amount
    1,1,1,10
    2,2,1,20
    3,2,1,30
  models/orders.sql: |
    {{ config(materialized='incremental', incremental_strategy=var('strategy', 'auto'), unique_key=var('key', 'id')) }}
    {{ batch_of(ref('raw'), 'shop, id, amount') }}
  models/own.sql: |
    {{ config(materialized='incremental', engine='ReplacingMergeTree' if var('batch', 1) == 1 else none, order_by='id') }}
    {{ batch_of(ref('raw'), 'id, amount') }}
steps:
  - run: build
  - {run: run, batch: 2, vars: {key: [shop, id]}}
  - {run: run, batch: 3, vars: {strategy: append}}
  - {table: orders, columns: amount, rows: [[10], [20], [30]]}
  - {query: "select amount from {{ ref('own') }} final", rows: [[30]]}
