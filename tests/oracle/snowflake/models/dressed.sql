{{ config(materialized='table', cluster_by='shop', grants={'select': ['reader']}, copy_grants=true, snowflake_warehouse='large') }}
select current_warehouse() as built_by, * from {{ ref('plain_table') }}
