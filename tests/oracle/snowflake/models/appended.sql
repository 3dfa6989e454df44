{{ config(materialized='incremental', incremental_strategy='append', query_tag='nightly') }}
{{ batch() }}
