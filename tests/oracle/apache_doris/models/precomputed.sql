{{ config(materialized='materialized_view') }}
select id, amount from {{ ref('keyed') }}
