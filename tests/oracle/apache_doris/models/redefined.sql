{{ config(materialized='materialized_view', refresh_method='complete') }}
select id * {{ var('batch') }} as id from {{ ref('keyed') }}
