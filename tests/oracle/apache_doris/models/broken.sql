{{ config(materialized='table') }}
select 'the server hangs up' as word from {{ ref('sales') }}
