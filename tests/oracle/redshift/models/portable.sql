{{ config(materialized='table') }}
select {{ dbt.hash('shop') }} as hashed, {{ dbt.length('shop') }} as size, {{ dbt.split_part("'a-b-c'", "'-'", -1) }} as part,
  {{ dbt.dateadd('month', 1, 'sold_on') }} as later, {{ dbt.last_day('sold_on', 'quarter') }} as last_day,
  {{ dbt.datediff("'2023-12-31'", 'sold_on', 'week') }} as weeks, {{ dbt.cast_bool_to_text('(id > 1)') }} as is_later,
  (select {{ dbt.listagg('shop', "'-'", 'order by id', 2) }} from ({{ batch() }}) as listed) as shops
from ({{ batch() }}) as sold
