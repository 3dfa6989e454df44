{{ config(materialized='view', bind=false, persist_docs={'relation': true, 'columns': true}) }}
select id, shop from {{ ref('spread') }}
