{# dbt-doris has no `on_schema_change`. #}
{{ config(materialized='incremental', unique_key=['id', 'shop']) }}
select *{{ ', sold_on as shipped_on' if is_incremental() }} from ({{ batch() }}) as sold
