about: "`--skip-unchanged` builds again after a change to an input, to a view between, or to the table itself."
needs: {proof: true}
project: {models: {+materialized: table}}
files:
  seeds/raw.csv: |
    id,amount
    1,10
    2,20
  models/staged.sql: "{{ config(materialized='view') }} select id, amount * {{ var('rate', 1) }} as amount from {{ ref('raw') }}"
  models/total.sql: select sum(amount) as amount from {{ ref('staged') }}
  models/apart.sql: select 1 as id
steps:
  - run: seed
  - run: run --skip-unchanged
  - {run: run --skip-unchanged, skips: {staged: unchanged, total: unchanged, apart: unchanged}}
  - sql: insert into {{ ref('raw') }} (id, amount) values (3, 1)
  - {run: run --skip-unchanged, skips: {total: null, apart: unchanged}}
  - {table: total, columns: amount, rows: [[31]]}
  - sql: delete from {{ ref('total') }} where amount > 0
  - {run: run --skip-unchanged, skips: {total: null, apart: unchanged}}
  - {table: total, columns: amount, rows: [[31]]}
  - {run: run --select staged, vars: {rate: 2}}
  - {run: run --skip-unchanged --select total, skips: {total: null}}
  - {table: total, columns: amount, rows: [[62]]}
