about: "`--empty` changes no row of an incremental model or a snapshot, and drops no column."
needs: {strategies: append}
files:
  seeds/raw.csv: |
    batch_no,id,state
    1,1,a
    1,2,b
  models/total.sql: |
    {{ config(materialized='incremental', incremental_strategy='append', on_schema_change='sync_all_columns') }}
    select count(*) as n {{ ', max(id) as top' if not flags.EMPTY }} from {{ ref('raw') }}
  snapshots/history.sql: |
    {% snapshot history %}
      {{ config(unique_key='id', strategy='check', check_cols='all', hard_deletes='invalidate') }}
      select id, state from {{ ref('raw') }}
    {% endsnapshot %}
steps:
  - run: build
  - run: build --empty --exclude raw
  - {table: total, columns: "*", rows: [[2, 2]]}
  - {table: history, columns: "id, case when dbt_valid_to is null then 1 else 0 end as is_current", rows: [[1, 1], [2, 1]]}
