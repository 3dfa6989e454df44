select id, amount from {{ ref('keyed') }}
