about: A config that BigQuery or the adapter cannot honour fails by name.
files:
  models/loose.sql: "{{ config(materialized='incremental', incremental_strategy='insert_overwrite') }} select 1 as id"
  models/iceberg.sql: "{{ config(materialized='table', table_format='iceberg') }} select 1 as id"
  models/plain.sql: select 1 as id
  macros/own.sql: "{% macro bigquery__create_or_replace_view() %}{% endmacro %}"
steps:
  - run: run
    statuses: {loose: error, iceberg: error, plain: error}
    prints: [needs `partition_by`, an Iceberg table, "overriding `bigquery__create_or_replace_view` is not supported"]
