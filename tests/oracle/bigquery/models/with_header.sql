{{ config(
  materialized='incremental', unique_key='id', sql_header='create temp function lowest_id() as (2);',
  incremental_predicates=['DBT_INTERNAL_DEST.id >= lowest_id()'],
) }}
{{ batch() }}
