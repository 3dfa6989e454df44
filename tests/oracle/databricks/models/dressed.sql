{{ config(materialized='incremental', unique_key='id', tblproperties={'tier': 'gold'}, databricks_tags={'team': 'sales'}) }}
{{ batch() }}
