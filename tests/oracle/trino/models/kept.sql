{{ config(materialized='table', on_table_exists='skip') }}
{{ batch() }}
