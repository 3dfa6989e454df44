{{ config(
  materialized='incremental', unique_key='id', incremental_strategy='delete+insert',
  engine="ReplicatedMergeTree('/clickhouse/tables/{uuid}/{shard}', '{replica}')",
) }}
{{ batch() }}
