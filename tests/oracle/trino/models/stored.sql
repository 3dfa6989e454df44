{{ config(materialized='materialized_view', grace_period="interval '1' hour") }}
select shop, sum(amount) as total from {{ ref('keyless') }} group by 1
