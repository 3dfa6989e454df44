{{ config(materialized='incremental', incremental_strategy='append', duplicate_key=['id'], distributed_by=['id']) }}
{{ batch() }}
