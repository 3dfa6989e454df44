{{ config(materialized='materialized_view', order_by='id', catchup=false) }}
--low:begin
select id from {{ ref('appended') }} where id < 4
--low:end
union all
--high:begin
select toInt32(id * 10) as id from {{ ref('appended') }} where id >= 4
--high:end
