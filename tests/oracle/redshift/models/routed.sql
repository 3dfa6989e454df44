{{ config(materialized='table', query_group='nightly') }}
select cast(current_setting('redshift.query_group') as varchar(9)) as queue
