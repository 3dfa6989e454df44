{{ config(materialized='materialized_view', schedule={'on_update': true, 'at_most_every': '15 minutes'}) }}
select id from {{ ref('keyed') }}
