{{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }}
select id, {{ 'cast(amount as bigint) * 10000000000' if is_incremental() else 'shop, amount' }} as amount from ({{ batch() }}) as sold
