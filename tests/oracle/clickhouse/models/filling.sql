{{ config(materialized='materialized_view') }}
{{ materialization_target_table(ref('filled')) }}
select id, shop from {{ ref('appended') }}
