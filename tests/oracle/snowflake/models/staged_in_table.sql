{{ config(materialized='incremental', unique_key='id', tmp_relation_type='transient') }}
{{ batch() }}
