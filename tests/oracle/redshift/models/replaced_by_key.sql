{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='shop', incremental_predicates=['DBT_INTERNAL_DEST.amount > 10']) }}
{{ batch() }}
