about: >
  Without `--full-refresh`, nothing replaces the table of a snapshot or of a model with `full_refresh: false`,
  even when the project no longer says what it was.
needs: {extracts: true}
files:
  seeds/raw.csv: |
    batch_no,id
    1,1
    2,2
  models/events.sql: |
    {{ config(materialized='incremental', full_refresh=false) if var('batch', 1) == 1 else config(materialized='table') }}
    {{ batch_of(ref('raw'), 'id') }}
  models/heir.sql: |
    {{ config(materialized='table', alias='history', enabled=var('batch', 1) > 1) }}
    {{ batch_of(ref('raw'), 'id') }}
  snapshots/history.sql: |
    {% snapshot history %}
      {{ config(unique_key='id', strategy='check', check_cols='all', enabled=var('batch', 1) == 1) }}
      {{ batch_of(ref('raw'), 'id') }}
    {% endsnapshot %}
steps:
  - run: build
  - {run: run, batch: 2, statuses: {events: error, heir: error}, prints: ["built by a snapshot", "--full-refresh"]}
  - {query: "select id from {{ scratch('events') }} union all select id from {{ scratch('history') }}", rows: [[1], [1]]}
  - {run: run --full-refresh, batch: 2}
  - {run: run, batch: 2}
  - {query: "select id from {{ scratch('events') }} union all select id from {{ scratch('history') }}", rows: [[2], [2]]}
