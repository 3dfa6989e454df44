{{ config(materialized='materialized_view', refresh_interval_minutes=30 * var('batch')) }}
select shop, count(*) as sales from {{ ref('keyed') }} group by shop
