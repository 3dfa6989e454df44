about: >
  Predicates limit the old rows that can match, and a row whose twin is outside them is added beside it.
  An `or` in one does not escape the match on the key.
needs: {predicates: filter_target}
strategies: [merge, delete+insert, auto]
files:
  seeds/raw.csv: |
    batch_no,id,state,age
    1,1,old,1
    1,2,old,5
    1,3,old,9
    2,1,new,1
    2,2,new,1
  models/by_$strategy.sql: |
    {% set age = 'age' if '$strategy' == 'delete+insert' else 'DBT_INTERNAL_DEST.age' %}
    {{ config(materialized='incremental', incremental_strategy='$strategy', unique_key='id',
              incremental_predicates=[age ~ ' = 5 or ' ~ age ~ ' = 9']) }}
    {{ batch_of(ref('raw'), 'id, state, age') }}
steps:
  - run: build
  - {run: run, batch: 2}
  - {table: by_$strategy, columns: "id, state", rows: [[1, old], [1, new], [2, new], [3, old]]}
