{{ config(materialized='incremental', incremental_strategy='merge', unique_key=['id', 'shop'], views_enabled=false, incremental_predicates=['DBT_INTERNAL_DEST.amount > 10']) }}
{{ batch() }}
