{{ config(materialized='view') }}
select id, shop from {{ ref('spread') }}
