{{ config(
  materialized='materialized_view', refresh_trigger='schedule', refresh_schedule={'interval': 2, 'unit': 'Hour'},
  distributed_by='id', duplicate_key=['id'], buckets=4, replication_num=1, properties={'grace_period': 60},
) }}
select 1 as id
