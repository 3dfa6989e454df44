{{ config(materialized='table', client_tags=['nightly'], pre_hook="set session query_max_run_time = '7m'") }}
select current_timezone() as zone, current_user as who
