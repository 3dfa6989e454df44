{{ config(materialized='incremental', unique_key='id', incremental_strategy='legacy', order_by='shop' if var('batch') == 2 else 'id') }}
{{ batch() }}
