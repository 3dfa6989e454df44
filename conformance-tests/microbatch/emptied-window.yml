about: Where a batch replaces its window, an empty source empties it, whatever the skip flag says.
needs: {strategies: microbatch, microbatch: replace_window}
project: {seeds: {+quote_columns: false, +event_time: seen_at}}
files:
  seeds/raw.csv: |
    batch_no,id,seen_at
    1,1,2024-05-01 10:00:00
    1,2,2024-05-02 10:00:00
  models/clicks.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at', batch_size='day',
              begin='2024-05-01', skip_merge_on_empty_source=true) }}
    {{ batch_of(ref('raw'), 'id, seen_at') }}
steps:
  - run: build --event-time-start 2024-05-01 --event-time-end 2024-05-03
  - {run: run --event-time-start 2024-05-02 --event-time-end 2024-05-03, batch: 2, skips: {clicks: null}}
  - {table: clicks, columns: id, rows: [[1]]}
