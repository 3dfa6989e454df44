about: Each batch commits alone, and `retry` runs only those that failed.
needs: {strategies: microbatch}
project: {seeds: {+quote_columns: false, +event_time: seen_at}}
files:
  seeds/raw.csv: |
    id,seen_at
    1,2024-05-01 10:00:00
    2,2024-05-02 10:00:00
    3,2024-05-03 10:00:00
  macros/attempt.sql: "{% macro attempt() %}{{ 'no_such_column' if model.batch and model.batch.id == '20240502' else 1 }}{% endmacro %}"
  models/clicks.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at', batch_size='day',
              begin='2024-05-01', unique_key='id' if var('declared').microbatch == 'merge_on_key' else none,
              **{'partition_by': {'field': 'seen_at', 'data_type': 'datetime'}} if var('declared').microbatch == 'replace_partitions' else {}) }}
    select id, seen_at, {{ attempt() }} as attempt_no from {{ ref('raw') }}
steps:
  - {run: build --event-time-start 2024-05-01 --event-time-end 2024-05-04, statuses: {clicks: partial success}}
  - write: {macros/attempt.sql: "{% macro attempt() %}2{% endmacro %}"}
  - run: retry
  - {table: clicks, columns: "id, attempt_no", rows: [[1, 1], [2, 2], [3, 1]]}
