{{ config(materialized='table', on_table_exists='drop') }}
{{ batch() }}
