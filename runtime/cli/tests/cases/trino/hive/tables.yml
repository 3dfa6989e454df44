about: Hive takes seeds, tables, appended batches, functions and grants.
files:
  seeds/raw.csv: |
    id,seen_at,word
    1,2024-01-31 10:00:00,it's
  functions/doubled.sql: n * 2
  functions/properties.yml: |
    functions: [{name: doubled, arguments: [{name: n, data_type: integer}], returns: {data_type: integer}}]
  models/added.sql: |
    {{ config(materialized='incremental', grants={'select': ['ann'] if var('batch') == 1 else ['bob']}) }}
    select {{ function('doubled') }}(id) as id, word from {{ ref('raw') }}
  models/whole.sql: |
    {{ config(materialized='table', properties={'partitioned_by': "array['word']"}) }}
    select id, word from {{ ref('added') }}
steps:
  - {run: build, batch: 1}
  - {run: build, batch: 2}
  - {table: whole, columns: "id, word", rows: [[2, "it's"], [2, "it's"]]}
  - query: select grantee from information_schema.table_privileges where table_schema = '{{ ref("added").schema }}' and grantee <> 'admin'
    rows: [[bob]]
