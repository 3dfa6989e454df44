select shop, sum(amount) as total from {{ ref('inlined') }} group by shop
