{{ config(materialized='table', dist='all', sort='id', grants={'select': ['ann'] if var('batch') == 1 else ['bob']}) }}
{{ batch() }}
