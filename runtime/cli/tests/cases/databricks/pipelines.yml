about: A materialized view and a streaming table follow their config, and lose neither rows nor a policy by it.
files:
  seeds/raw.csv: |
    id,region
    1,east
  models/stored.sql: |
    {{ config(
      materialized=var('kind', 'materialized_view'), partition_by=var('parts', none), schedule=var('schedule', none),
      on_configuration_change=var('policy', 'apply'), databricks_tags={'tier': 'gold'},
    ) }}
    select id * {{ var('factor', 1) }} as scaled, region from {{ ref('raw') }}
  models/streamed.sql: |
    {{ config(materialized='streaming_table', schedule=var('schedule', none)) }}
    select id * {{ var('factor', 1) }} as scaled from stream {{ ref('raw') }}
  models/schema.yml: |
    models: [{name: streamed, description: "It's live", columns: [{name: scaled, description: "The id, scaled"}]}]
steps:
  - {run: build, vars: {kind: table}}
  - {run: run --select stored, vars: {factor: no_such_column}, statuses: {stored: error}}
  - {table: stored, columns: scaled, rows: [[1]]}
  - run: run --select stored
  - sql: insert into {{ ref('raw') }} (id, region) values (2, 'west')
  - {run: run, vars: {schedule: {every: 1 DAY}}}
  - {table: stored, columns: scaled, rows: [[1]]}
  - {table: streamed, columns: scaled, rows: [[1]]}
  - {run: run, vars: {schedule: {every: 1 days}, policy: fail}}
  - {run: run --select stored, vars: {factor: 10, policy: fail}, statuses: {stored: error}}
  - run: run
  - {table: stored, columns: scaled, rows: [[1], [2]]}
  - {run: run, vars: {factor: 10, parts: region}}
  - {table: stored, columns: scaled, rows: [[10], [20]]}
  - {table: streamed, columns: scaled, rows: [[1], [2], [10], [20]]}
  - sql: alter materialized view {{ ref('stored') }} set row filter main.default.visible on (region)
  - {run: run --full-refresh, vars: {factor: 5}, statuses: {stored: error}}
  - {table: stored, columns: scaled, rows: [[10], [20]]}
  - {table: streamed, columns: scaled, rows: [[5], [10]]}
