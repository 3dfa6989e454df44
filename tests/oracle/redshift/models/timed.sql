{{ config(materialized='table', event_time='sold_at') }}
select id, amount, cast(date_trunc('year', current_date) as timestamp) as sold_at from ({{ batch() }}) as sold
