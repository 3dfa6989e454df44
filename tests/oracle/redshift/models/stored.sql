{{ config(materialized='materialized_view', dist='shop', sort='total', auto_refresh=var('batch') == 2) }}
select shop, sum(amount) as total from {{ ref('sales') }} group by 1
