{{ config(materialized='incremental', incremental_strategy='insert_overwrite') }}
{{ batch() }}
