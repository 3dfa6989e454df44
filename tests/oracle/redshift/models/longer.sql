{{ config(materialized='incremental', unique_key='id') }}
select id, cast(shop || '{{ 'ern' if is_incremental() }}' as varchar({{ 8 if is_incremental() else 5 }})) as shop from ({{ batch() }}) as sold
