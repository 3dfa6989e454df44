about: "`sync_all_columns` adds and drops columns. A seed's table with a policy is replaced only by a full refresh."
files:
  seeds/codes.csv: "code\n1\n"
  models/synced.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
    select {{ "2 as id, 'y' as note" if is_incremental() else "1 as id, 'a' as state" }}
steps:
  - run: build
  - write: {seeds/codes.csv: "code\n1.5\n"}
  - run: build
  - {table: synced, columns: "*", rows: [[1, null], [2, y]]}
  - sql: "alter table {{ ref('codes') }} add row access policy own_rows on (code)"
  - write: {seeds/codes.csv: "code\nnone\n"}
  - {run: seed, statuses: {codes: error}, prints: [own_rows]}
  - {table: codes, columns: code, rows: [[1.5]]}
  - run: seed --full-refresh
  - {table: codes, columns: code, rows: [[none]]}
