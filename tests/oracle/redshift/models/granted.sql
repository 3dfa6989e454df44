{{ config(materialized='incremental', grants={'select': ['ann'] if var('batch') == 1 else ['bob']}) }}
{{ batch() }}
