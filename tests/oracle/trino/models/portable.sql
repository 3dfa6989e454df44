{{ config(materialized='table') }}
select {{ dbt.hash('shop') }} as hashed, {{ dbt.right('shop', 2) }} as ending, {{ dbt.split_part("'a-b-c'", "'-'", -1) }} as part,
  {{ dbt.dateadd('month', 1, 'sold_on') }} as later, {{ dbt.last_day('sold_on', 'quarter') }} as last_day,
  {{ dbt.safe_cast('shop', dbt.type_int()) }} as failed, {{ dbt.array_append(dbt.array_construct(['id']), 7) }} as listed
  {%- for part in ['year', 'quarter', 'month', 'week', 'day', 'hour', 'second'] %},
  {{ dbt.datediff("date '2023-12-31'", 'sold_on', part) }} as {{ part }}s, {{ dbt.datediff('sold_on', "date '2023-11-05'", part) }} as {{ part }}s_back
  {%- endfor %}
from ({{ batch() }})
