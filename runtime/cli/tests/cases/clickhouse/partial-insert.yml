about: After an insert that failed between two blocks, the model does not go on from the rows that landed.
files:
  models/log.sql: |
    {{ config(materialized='incremental', pre_hook='set min_insert_block_size_rows = 2, max_block_size = 2, max_threads = 1') }}
    select number as id from numbers({{ var('rows', 1) }}) {% if is_incremental() %}where id > (select max(id) from {{ this }}){% endif %}
steps:
  - run: run
  - {run: run, vars: {rows: 5}}
  - sql: "alter table {{ ref('log') }} add constraint unlucky check id != 13"
  - {run: run, vars: {rows: 20}, statuses: {log: error}, prints: [unlucky]}
  - sql: "alter table {{ ref('log') }} drop constraint unlucky"
  - {run: run, vars: {rows: 20}, statuses: {log: error}, prints: [only a part of that batch]}
  - {run: run --full-refresh, vars: {rows: 20}}
  - {run: run, vars: {rows: 30}}
  - {table: log, columns: "count(), uniqExact(id)", rows: [[30, 30]]}
  - {list: relations(), rows: [[log, table]]}
