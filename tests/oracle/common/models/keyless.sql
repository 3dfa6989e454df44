{{ config(materialized='incremental') }}
{{ batch() }}
