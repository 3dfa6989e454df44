{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='sold_at', batch_size='year', begin=(modules.datetime.date.today().year - 1) ~ '-01-01', concurrent_batches=false) }}
select id, amount, sold_at from {{ ref('timed') }}
