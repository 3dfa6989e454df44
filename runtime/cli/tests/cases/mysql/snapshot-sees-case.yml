about: A snapshot sees a change that the column's collation overlooks, and none in a number's spelling.
files:
  snapshots/seen.sql: |
    {% snapshot seen %}
      {{ config(strategy='check', check_cols='all', unique_key='id') }}
      select 1 as id, '{{ var('name', 'anna') }}' as name, {{ var('price', '1.5') }} as price
    {% endsnapshot %}
steps:
  - run: snapshot
  - {run: snapshot, vars: {price: "1.50"}}
  - {run: snapshot, vars: {name: Anna}}
  - {table: seen, columns: "name, dbt_valid_to is null", rows: [[anna, 0], [Anna, 1]]}
