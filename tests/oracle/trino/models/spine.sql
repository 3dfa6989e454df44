{{ config(materialized='table') }}
select *, (select {{ dbt.listagg('shop', "'-'", 'order by id', 2) }} from ({{ batch() }})) as shops
from ({{ dbt.date_spine('day', "'2024-01-01'", "'2024-01-04'") }})
