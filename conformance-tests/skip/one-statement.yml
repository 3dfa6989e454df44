about: An empty source costs one statement. Where queries are billed, the batch is staged and counted instead.
needs: {bills_queries: false}
strategies: [append, merge, delete+insert, auto]
files:
  seeds/raw.csv: |
    batch_no,id
    1,1
  models/by_$strategy.sql: |
    {{ config(materialized='incremental', incremental_strategy='$strategy', unique_key='id', skip_merge_on_empty_source=true) }}
    with fresh as ({{ batch_of(ref('raw'), 'id') }})
    select * from fresh -- a comment on the last line
steps:
  - run: build
  - {run: run, batch: 2, skips: {by_$strategy: empty_source}, statements: {by_$strategy: 1}}
