{{ config(materialized='incremental', incremental_strategy='insert_overwrite', partition_by={'field': 'sold_on'}, partitions=["date('2024-01-01')"]) }}
{{ batch() }}
