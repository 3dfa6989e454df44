{{ config(
  materialized='distributed_incremental', unique_key='id', incremental_strategy='delete+insert', on_schema_change='append_new_columns',
) }}
select *{{ ', amount * 2 as doubled' if is_incremental() }} from ({{ batch() }})
