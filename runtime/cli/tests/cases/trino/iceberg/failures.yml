about: A batch or a rebuild that fails leaves the rows as they were, though each statement commits by itself.
files:
  models/keyed.sql: |
    {{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='id', contract={'enforced': true}, on_schema_change='fail') }}
    select 1 as id, {{ 'cast(null as integer)' if is_incremental() else 5 }} as amount
  models/replaced.sql: |
    {{ config(materialized='table', on_table_exists='replace', contract={'enforced': true}) }}
    select 1 as id, {{ 'cast(null as integer)' if var('batch') == 2 else 5 }} as amount
  models/kept.sql: |
    {{ config(materialized='table', on_table_exists='skip', contract={'enforced': true}) }}
    select 1 as id, 5 as amount
  models/properties.yml: |
    models:
      - {name: keyed, columns: &columns [{name: id, data_type: integer}, {name: amount, data_type: integer, constraints: [{type: not_null}]}]}
      - {name: replaced, columns: *columns}
      - {name: kept, columns: *columns}
steps:
  - {run: run, batch: 1}
  - {run: run, batch: 2, statuses: {keyed: error, replaced: error}}
  - {table: keyed, columns: "id, amount", rows: [[1, 5]]}
  - {table: replaced, columns: "id, amount", rows: [[1, 5]]}
  - {table: kept, columns: "id, amount", rows: [[1, 5]]}
