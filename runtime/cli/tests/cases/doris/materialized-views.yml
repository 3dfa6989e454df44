about: A materialized view takes a model's name only once it has its rows.
files:
  seeds/raw.csv: |
    id
    1
  models/stored.sql: |
    {{ config(
      materialized=var('kind', 'materialized_view'), on_configuration_change=var('policy', 'apply'),
      refresh_trigger=var('trigger', 'manual'),
    ) }}
    select id * {{ var('factor', 1) }} as scaled from {{ ref('raw') }}
steps:
  - {run: build, vars: {kind: table}}
  - run: run
  - sql: insert into {{ ref('raw') }} (id) values (2)
  - {run: run, vars: {factor: 10, policy: fail}, statuses: {stored: error}}
  - {run: run, vars: {factor: (select 1 union all select 2)}, statuses: {stored: error}}
  - {run: run, vars: {trigger: schedule}, statuses: {stored: error}}
  - {table: stored, columns: scaled, rows: [[1]]}
  - {run: run, vars: {policy: fail}}
  - {table: stored, columns: scaled, rows: [[1], [2]]}
  - {run: run, vars: {factor: 10}}
  - {table: stored, columns: scaled, rows: [[10], [20]]}
  - {run: run, vars: {kind: table}}
  - {table: stored, columns: scaled, rows: [[1], [2]]}
