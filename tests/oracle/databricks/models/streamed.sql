{{ config(materialized='streaming_table', partition_by='shop') }}
select id, shop from stream {{ ref('appended') }}
