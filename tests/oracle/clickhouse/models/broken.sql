{{ config(materialized='table') }}
select id from {{ ref('sales') }} -- fail once with 500 for {{ target.schema }}_{{ var('batch') }}
