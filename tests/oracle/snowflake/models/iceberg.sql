{{ config(materialized='incremental', unique_key='id', table_format='iceberg', external_volume='lake', on_schema_change='append_new_columns') }}
select *{{ ', sold_on as shipped_on' if is_incremental() }} from ({{ batch() }}) as sold
