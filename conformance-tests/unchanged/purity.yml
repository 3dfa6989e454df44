about: "`--skip-unchanged` leaves out a pure query, and never one that reads the clock, draws a number or reads a table outside the graph."
needs: {proof: true}
project: {models: {+materialized: table}}
files:
  seeds/raw.csv: |
    id,word
    1,a
  models/pure.sql: select count(*) as n, max(upper(word)) as word from {{ ref('raw') }}
  models/clock.sql: select {{ current_timestamp() }} as seen_at
  models/clock_view.sql: "{{ config(materialized='view') }} select {{ current_timestamp() }} as seen_at"
  models/over_clock.sql: select max(seen_at) as seen_at from {{ ref('clock_view') }}
  models/dice.sql: |
    {% set has_rand = var('declared').parser in ['mysql', 'mssql', 'bigquery', 'hive', 'clickhouse', 'databricks'] %}
    select {{ 'rand()' if has_rand else 'random()' }} as drawn
  models/outside.sql: |
    -- depends_on: {{ ref('pure') }}
    select id from {{ scratch('raw') }}
steps:
  - run: build --skip-unchanged
  - run: build --skip-unchanged
    skips: {raw: unchanged, pure: unchanged, clock: null, over_clock: null, dice: null, outside: null}
  - {table: pure, columns: "n, word", rows: [[1, A]]}
