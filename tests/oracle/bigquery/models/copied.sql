{{ config(materialized='copy', copy_materialization='incremental') }}
{{ ref('plain_table') }}
