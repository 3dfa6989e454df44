{{ config(materialized='table', contract={'enforced': true}, labels={'team': 'finance'}) }}
select id, struct(amount as amount, shop as shop) as sale, [id, amount] as numbers from {{ ref('plain_table') }}
