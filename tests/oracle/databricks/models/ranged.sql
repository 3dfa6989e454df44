{{ config(materialized='incremental', incremental_strategy='replace_where', incremental_predicates=['id >= 3']) }}
{{ batch() }}
