{{ config(materialized='distributed_incremental', unique_key='id', sharding_key='id') }}
{{ batch() }}
