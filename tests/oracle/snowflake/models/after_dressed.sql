{{ config(materialized='table') }}
select distinct current_warehouse() as built_by from {{ ref('dressed') }}
