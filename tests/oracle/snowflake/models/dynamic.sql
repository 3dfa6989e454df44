{{ config(materialized='dynamic_table', snowflake_warehouse='large', target_lag='%s hours' % var('batch')) }}
select shop from {{ ref('keyed') }}
