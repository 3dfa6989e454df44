{{ config(materialized='incremental', incremental_strategy='insert_overwrite', partition_by='sold_on') }}
{{ batch() }}
