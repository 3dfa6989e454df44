{{ config(materialized='table', persist_docs={'relation': true, 'columns': true}, contract={'enforced': true}) }}
select shop, id from ({{ batch() }})
