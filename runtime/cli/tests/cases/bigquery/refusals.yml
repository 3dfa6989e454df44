about: A config that BigQuery or the adapter cannot honour fails by name.
files:
  models/loose.sql: "{{ config(materialized='incremental', incremental_strategy='insert_overwrite') }} select 1 as id"
  models/iceberg.sql: "{{ config(materialized='table', table_format='iceberg') }} select 1 as id"
steps:
  - run: run
    statuses: {loose: error, iceberg: error}
    prints: [needs `partition_by`, an Iceberg table]
