{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='shop', incremental_predicates=['amount > 10']) }}
{{ batch() }}
