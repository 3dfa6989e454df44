{{ config(materialized='table') }}
{{ batch() }}
