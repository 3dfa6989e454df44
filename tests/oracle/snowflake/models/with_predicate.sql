{{ config(
  materialized='incremental', unique_key='id',
  incremental_predicates=['DBT_INTERNAL_DEST.id >= (select min(id) from %s.%s.with_predicate__dbt_tmp)' % (target.database, target.schema)],
) }}
{{ batch() }}
