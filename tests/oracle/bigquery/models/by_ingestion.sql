{{ config(materialized='incremental', incremental_strategy='insert_overwrite', partition_by={'field': 'sold_on', 'time_ingestion_partitioning': true}) }}
{{ batch() }}
