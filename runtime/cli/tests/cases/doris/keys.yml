about: >
  A keyed model is a Unique Key table with the key's columns first, in which nulls match. It takes no predicates.
  `insert_overwrite` replaces the whole table, even by no rows.
project: {flags: {enable_truthy_nulls_equals_macro: true}, models: {+materialized: incremental, +replication_num: 1, +skip_merge_on_empty_source: true}}
files:
  seeds/raw.csv: |
    batch_no,state,code
    1,new,a
    1,new,
    2,paid,
  macros/rows.sql: "{% macro rows() %}{{ config(**kwargs) }} {{ batch_of(ref('raw'), 'state, code') }}{% endmacro %}"
  models/keyed.sql: "{{ rows(unique_key='code', distributed_by='code', buckets=2, properties={'compression': 'zstd'}) }}"
  models/limited.sql: "{{ rows(unique_key='code', incremental_predicates=['1 = 1']) }}"
  models/replaced.sql: "{{ rows(incremental_strategy='insert_overwrite') }}"
steps:
  - run: build
  - {run: run, batch: 2, statuses: {limited: error}, prints: [incremental_predicates]}
  - {table: keyed, columns: "*", rows: [[a, new], [null, paid]]}
  - {table: replaced, columns: "*", rows: [[paid, null]]}
  - {run: run --select replaced, batch: 3, skips: {replaced: null}}
  - {table: replaced, columns: "*", rows: []}
