{{ config(materialized='materialized_view', order_by='id') }}
select id, amount * {{ var('batch') }} as amount from {{ ref('appended') }}
