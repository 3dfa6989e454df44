{{ config(materialized='materialized_view', schedule={'every': '2 hours'}) }}
select id * {{ var('batch') }} as id from {{ ref('keyed') }}
