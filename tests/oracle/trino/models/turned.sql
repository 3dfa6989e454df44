{{ config(materialized='view' if var('batch') == 1 else 'table') }}
{{ batch() }}
