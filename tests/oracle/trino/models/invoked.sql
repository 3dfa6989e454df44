{{ config(materialized='view', view_security='invoker') }}
{{ batch() }}
