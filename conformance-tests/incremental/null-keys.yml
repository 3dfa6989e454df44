about: >
  A null in a key matches a null, so running again adds nothing. A key that is wholly null names no row: if another
  such row would replace the stored one, the model fails, unless the project's flag says to replace it.
strategies: [merge, delete+insert]
files:
  seeds/raw.csv: |
    batch_no,shop,id,state
    1,1,1,a
    1,1,,b
    2,1,1,c
    2,1,,b
    3,1,,d
  models/single_$strategy.sql: |
    {{ config(materialized='incremental', incremental_strategy='$strategy', unique_key='id') }}
    {{ batch_of(ref('raw'), 'id, state') }}
  models/composite_$strategy.sql: |
    {{ config(materialized='incremental', incremental_strategy='$strategy', unique_key=['shop', 'id']) }}
    {{ batch_of(ref('raw'), 'shop, id, state') }}
steps:
  - run: build
  - {run: run, batch: 2}
  - {table: single_$strategy, columns: "id, state", rows: &kept [[1, c], [null, b]]}
  - {table: composite_$strategy, columns: "id, state", rows: *kept}
  - {run: run, batch: 3, statuses: {single_$strategy: error}, prints: [enable_truthy_nulls_equals_macro]}
  - {table: single_$strategy, columns: "id, state", rows: *kept}
  - {table: composite_$strategy, columns: "id, state", rows: [[1, c], [null, d]]}
