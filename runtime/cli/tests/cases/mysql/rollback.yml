about: A failed post-hook undoes a batch, and a failed load leaves a seed's earlier rows.
strategies: [merge, delete+insert, auto]
files:
  seeds/raw.csv: |
    batch_no,id,amount
    1,1,10
    2,1,11
  seeds/schema.yml: "seeds: [{name: raw, config: {column_types: {amount: integer}}}]"
  models/by_$strategy.sql: |
    {{ config(materialized='incremental', incremental_strategy='$strategy', unique_key='id',
              post_hook="select {{ 'no_such_column' if var('batch', 1) == 2 else 'id' }} from {{ this }}") }}
    {{ batch_of(ref('raw'), 'id, amount') }}
steps:
  - run: build
  - {run: run, batch: 2, statuses: {by_$strategy: error}}
  - {table: by_$strategy, columns: "*", rows: [[1, 10]]}
  - write: {seeds/raw.csv: "batch_no,id,amount\n1,1,ten\n"}
  - {run: seed, statuses: {raw: error}}
  - {table: raw, columns: amount, rows: [[10], [11]]}
