about: "`listagg` is not cut at the server's usual limit."
files:
  models/listed.sql: |
    {{ config(materialized='table') }}
    select {{ dbt.listagg("repeat('x', 400000)", "'-'") }} as words from (select 1 union select 2 union select 3) as three
steps:
  - run: run
  - {table: listed, columns: length(words), rows: [[1200002]]}
