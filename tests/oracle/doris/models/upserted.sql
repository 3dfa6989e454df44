{{ config(materialized='incremental', incremental_strategy='insert_overwrite', unique_key=['id'], distributed_by=['id']) }}
{{ batch() }}
