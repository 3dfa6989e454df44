about: >
  With a key `insert_overwrite` is an upsert, as in dbt-doris. A model that could mean to add its batch must say that it
  overwrites.
project: {models: {+materialized: incremental, +incremental_strategy: insert_overwrite}}
files:
  seeds/raw.csv: |
    batch_no,id
    1,1
    1,2
    2,2
    2,3
  macros/rows.sql: "{% macro rows() %}{{ config(**kwargs) }} {{ batch_of(ref('raw'), 'id, batch_no') }}{% endmacro %}"
  models/keyed.sql: "{{ rows(unique_key=['id']) }}"
  models/keyed_later.sql: "{{ rows(unique_key=['id'] if var('batch', 1) > 1 else none) }}"
  models/newer.sql: "{{ rows(overwrite_table=var('overwrites', false)) }} {% if is_incremental() %}and id > 2{% endif %}"
steps:
  - run: build
  - {run: run, batch: 2, statuses: {keyed_later: error, newer: error}, prints: [remove `unique_key`, overwrite_table]}
  - {table: keyed, columns: "*", rows: [[1, 1], [2, 2], [3, 2]]}
  - {table: keyed_later, columns: "*", rows: &first [[1, 1], [2, 1]]}
  - {table: newer, columns: "*", rows: *first}
  - {run: run --select newer, batch: 2, vars: {overwrites: true}}
  - {table: newer, columns: "*", rows: [[3, 2]]}
