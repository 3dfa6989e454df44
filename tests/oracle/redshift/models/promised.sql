{{ config(materialized='table', persist_docs={'relation': true, 'columns': true}, contract={'enforced': true}, dist='even') }}
select shop, id from ({{ batch() }}) as sold
