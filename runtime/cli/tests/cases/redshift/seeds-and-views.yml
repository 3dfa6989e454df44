about: A late-binding view outlasts its table's rebuild, and a seed that fails to load keeps its rows.
project:
  seeds: {+column_types: {id: integer}}
files:
  seeds/raw.csv: |
    id,word
    1,é
  models/whole.sql: "{{ config(materialized='table') }} select id, word from {{ ref('raw') }}"
  models/late.sql: "{{ config(materialized='view', bind=false) }} select id from {{ ref('whole') }}"
steps:
  - run: build
  - run: run --select whole
  - {table: late, columns: id, rows: [[1]]}
  - write: {seeds/raw.csv: "id,word\nseven,a\n"}
  - {run: seed, statuses: {raw: error}}
  - {table: raw, columns: "id, word", rows: [[1, é]]}
  - write: {seeds/raw.csv: "id,word\n2,a longer word\n"}
  - run: seed
  - {table: raw, columns: "id, word", rows: [[2, a longer word]]}
