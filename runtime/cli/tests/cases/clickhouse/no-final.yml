about: A project's own replacing table is read as it is stored, also beside a table that rabbet keeps to one row a key.
files:
  models/history.sql: |
    {{ config(materialized='incremental', engine='ReplacingMergeTree', order_by='id', post_hook='system stop merges {{ this }}') }}
    select 1 as id, {{ var('batch', 1) }} as version
  models/keyed.sql: |
    {{ config(materialized='incremental', incremental_strategy='auto', unique_key='id') }}
    select 1 as id, {{ var('batch', 1) }} as latest
  models/both.sql: |
    {{ config(materialized='table') }} select version, latest from {{ ref('history') }} join {{ ref('keyed') }} using id
  models/schema.yml: "models: [{name: history, columns: [{name: id, data_tests: [unique]}]}]"
steps:
  - run: build
  - {run: run, batch: 2}
  - {table: both, columns: "*", rows: [[1, 2], [2, 2]]}
  - {run: test, statuses: {unique_history_id: fail}}
