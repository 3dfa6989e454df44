{{ config(materialized='table', schema='other', alias='renamed') }}
{{ batch() }}
