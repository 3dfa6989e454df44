about: Under `legacy` too a null in a key matches a null, and a key that is wholly null never costs a row.
project: {models: {+materialized: incremental}}
files:
  macros/rows.sql: |
    {% macro rows(key) %}
      {{ config(unique_key=key) }} select 1 as shop, cast(null as Nullable(Int32)) as id, {{ var('version', 1) }} as version
    {% endmacro %}
  models/single.sql: "{{ rows('id') }}"
  models/composite.sql: "{{ rows('shop, id') }}"
steps:
  - run: run
  - run: run
  - {run: run, vars: {version: 2}, statuses: {single: error}}
  - {table: single, columns: version, rows: [[1]]}
  - {table: composite, columns: version, rows: [[2]]}
