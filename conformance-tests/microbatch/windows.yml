about: A microbatch run loads whole batches from its filtered inputs, which may take an alias, and leaves the other batches alone.
needs: {strategies: microbatch}
project: {seeds: {+quote_columns: false, +event_time: seen_at}}
files:
  seeds/raw.csv: |
    batch_no,id,seen_at
    1,1,2024-02-27 23:59:59
    1,2,2024-02-28 00:00:00
    1,3,2024-02-29 01:00:00
    1,4,2024-03-01 23:59:59
    1,5,2024-03-02 00:00:00
    2,2,2024-02-28 00:00:00
    2,3,2024-02-29 01:00:00
  models/clicks.sql: |
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at', batch_size='day',
              begin='2024-02-01', unique_key='id' if var('declared').microbatch == 'merge_on_key' else none,
              **{'partition_by': {'field': 'seen_at', 'data_type': 'datetime'}} if var('declared').microbatch == 'replace_partitions' else {}) }}
    select r.id, r.seen_at, r.batch_no, {{ model.batch.id if model.batch else 0 }} as loaded_on
    from {{ ref('raw') }} as r where r.batch_no = {{ var('batch', 1) }}
steps:
  - run: build --event-time-start 2024-02-28 --event-time-end 2024-03-02
  - {run: run --event-time-start 2024-02-29T12:00:00 --event-time-end 2024-02-29T13:00:00, batch: 2}
  - {table: clicks, columns: "id, batch_no, loaded_on", rows: [[2, 1, 20240228], [3, 2, 20240229], [4, 1, 20240301]]}
  - {run: run --full-refresh --event-time-start 2024-02-27 --event-time-end 2024-02-29}
  - {table: clicks, columns: id, rows: [[1], [2]]}
