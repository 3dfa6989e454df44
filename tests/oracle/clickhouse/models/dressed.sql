{{ config(materialized='table', engine='ReplacingMergeTree', order_by=['id'], query_settings={'join_use_nulls': 1}) }}
select sold.id as id, toLowCardinality(sold.shop) as shop, later.amount as later_amount
from {{ ref('plain_table') }} as sold left join (select * from {{ ref('sales') }} where batch_no = 2) as later on later.id = sold.id
