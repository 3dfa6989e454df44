about: A change of type that a killed run left half done loses no value.
files:
  models/totals.sql: |
    {{ config(materialized='incremental') }}
    select {{ var('batch') }} as id, cast(10 as bigint) as amount
steps:
  - {run: run, batch: 1}
  - sql: alter table {{ ref('totals') }} rename column amount to amount__dbt_alter
  - sql: alter table {{ ref('totals') }} add column amount__dbt_backup integer
  - {run: run, batch: 2}
  - {table: totals, columns: "*", rows: [[1, 10], [2, 10]]}
