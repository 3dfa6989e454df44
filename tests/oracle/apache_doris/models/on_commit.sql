{{ config(materialized='materialized_view', refresh_trigger='commit') }}
select id from {{ ref('keyed') }}
