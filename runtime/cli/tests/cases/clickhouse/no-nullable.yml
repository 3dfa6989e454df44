about: A seed's blank and the old rows of a new column hold their type's default, unless the project asks for nulls.
project: {seeds: {+keep_nulls: false}, models: {+keep_nulls: false}, snapshots: {+keep_nulls: false}}
files:
  seeds/people.csv: &people |
    id,country,score,born_on
    1,DE,4,2000-01-02
    2,,,
    3,FR,2,2000-01-03
  seeds/asked.csv: *people
  seeds/kept.csv: *people
  seeds/schema.yml: |
    seeds:
      - {name: asked, config: {column_types: {country: Nullable(String)}}}
      - {name: kept, config: {keep_nulls: true}}
  models/abroad.sql: |
    {{ config(materialized='table', order_by='country') }} select id, country from {{ ref('people') }} where country != 'DE'
  models/growing.sql: |
    {{ config(materialized='incremental', unique_key='id', on_schema_change='append_new_columns') }}
    select {{ "2 as id, 'x' as note" if is_incremental() else "1 as id, 7 as amount" }}
  snapshots/seen.sql: |
    {% snapshot seen %}
      {{ config(strategy='check', check_cols='all', unique_key='id') }} select 1 as id {{ ", 'x' as note" if var('batch', 1) > 1 }}
    {% endsnapshot %}
steps:
  - run: build
  - {run: build, batch: 2}
  - {table: abroad, columns: "*", rows: [[2, ""], [3, FR]]}
  - {table: people, columns: "avg(score), min(born_on)", rows: [[2, "1970-01-01"]]}
  - {table: asked, columns: "count(country), count(score)", rows: [[2, 3]]}
  - {table: kept, columns: "count(country), avg(score)", rows: [[2, 3]]}
  - {table: growing, columns: "*", rows: [[1, 7, ""], [2, 0, x]]}
  - {table: seen, columns: "note, toTypeName(note)", rows: [["", String], [x, String]]}
