about: >
  In the default flow too, rows that break a constraint never land, a table is not built without its mask, and a row
  filter that the model did not set stays.
files:
  models/checked.sql: "{{ config(materialized='table', contract={'enforced': true}) }} select {{ var('id', 1) }} as id"
  models/masked.sql: "{{ config(materialized='table') }} select 'a' as phone"
  models/filtered.sql: "{{ config(materialized='table') }} select 1 as id"
  models/growing.sql: "{{ config(materialized='incremental') }} select 1 as id"
  models/own.sql: |
    {{ config(materialized='table', row_filter={'function': 'visible', 'columns': ['id']} if var('id', 1) == 1 else none) }}
    select 1 as id
  models/schema.yml: |
    models:
      - {name: checked, columns: [{name: id, data_type: int, constraints: [{type: check, expression: id > 0}]}]}
      - {name: masked, columns: [{name: phone, column_mask: {function: hide}}]}
steps:
  - {run: run, statuses: {masked: error}, prints: [use_materialization_v2]}
  - sql: "alter table {{ ref('filtered') }} set row filter {{ scratch('visible') }} on (`id`)"
  - sql: "alter table {{ ref('growing') }} set row filter {{ scratch('visible') }} on (`id`)"
  - {run: run --exclude masked, vars: {id: -1}, statuses: {checked: error}}
  - {table: checked, columns: id, rows: [[1]]}
  - query: "select table_name from `system`.`information_schema`.`row_filters` where table_schema = '{{ ref('own').schema }}'"
    rows: [[filtered], [growing]]
  - {list: relations(), rows: [[checked, table], [filtered, table], [growing, table], [own, table]]}
