about: Only a full refresh replaces a table that a materialized view writes into.
files:
  models/events.sql: "{{ config(materialized='incremental') }} select toInt64({{ var('batch', 1) }}) as id"
  models/sink.sql: |
    {{ config(materialized=var('kind', 'table'), mv_on_schema_change=var('mode', none),
              repopulate_from_mvs_on_full_refresh=var('refills', false)) }}
    select id {{ var('more', '') }} from {{ ref('events') }} where {{ var('filter', 0) }}
steps:
  - run: run
  - sql: "create materialized view {{ scratch('feed') }} to {{ ref('sink') }} as select id from {{ ref('events') }}"
  - {run: run, batch: 2}
  - {table: sink, columns: "*", rows: &fed [[2]]}
  - {run: run --select sink, vars: {filter: 1}, statuses: &refused {sink: error}, prints: [feed writes into]}
  - {run: run --select sink, vars: {kind: view}, statuses: *refused}
  - {run: run --select sink, vars: {more: ", 5 as extra"}, statuses: *refused, prints: [mv_on_schema_change]}
  - {table: sink, columns: "*", rows: *fed}
  - write:
      models/feed.sql: |
        {{ config(materialized='materialized_view') }}{{ materialization_target_table(ref('sink')) }}
        select id from {{ ref('events') }}
  - {run: run --select sink feed, vars: {filter: 1}}
  - {table: sink, columns: "*", rows: *fed}
  - {run: run --select sink, vars: {more: ", 5 as extra", mode: append_new_columns}}
  - {table: sink, columns: "id, ifNull(extra, 0)", rows: [[2, 0]]}
  - {run: run --select sink --full-refresh, vars: {refills: true}}
  - {run: run --select events, batch: 3}
  - {table: sink, columns: "*", rows: [[1], [2], [3]]}
  - {run: run --select sink --full-refresh}
  - {table: sink, columns: "*", rows: []}
