{{ config(materialized='table', order_by='id') }}
select id, shop from {{ ref('appended') }} where 0
