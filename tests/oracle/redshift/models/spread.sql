{{ config(materialized='table', dist='shop', sort=['sold_on', 'id'], sort_type='interleaved', backup=false) }}
{{ batch() }}
