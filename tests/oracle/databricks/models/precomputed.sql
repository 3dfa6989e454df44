{{ config(materialized='materialized_view', schedule={'cron': '0 0 %s * * ?' % var('batch')}) }}
select id, amount from {{ ref('keyed') }}
