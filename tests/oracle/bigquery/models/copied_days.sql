{{ config(materialized='incremental', incremental_strategy='insert_overwrite', partition_by={'field': 'sold_on', 'copy_partitions': true}) }}
{{ batch() }}
