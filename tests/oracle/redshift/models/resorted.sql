{{ config(materialized='materialized_view', sort='id' if var('batch') == 1 else ['shop', 'id']) }}
select id, shop from {{ ref('keyless') }}
