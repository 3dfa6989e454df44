about: A keyed strategy updates the rows that match on the whole key, adds the rest, and can run twice. Columns match by name.
strategies: [merge, delete+insert, auto]
files:
  seeds/raw.csv: |
    batch_no,shop,id,state
    1,1,1,new
    1,1,2,new
    1,2,3,new
    2,2,1,paid
    2,1,2,
    2,1,4,new
  macros/orders.sql: |
    {% macro orders() %}{{ batch_of(ref('raw'), 'state, id, shop' if is_incremental() else 'shop, id, state') }}{% endmacro %}
  models/single_$strategy.sql: |
    {{ config(materialized='incremental', incremental_strategy='$strategy', unique_key='id') }} {{ orders() }}
  models/composite_$strategy.sql: |
    {{ config(materialized='incremental', incremental_strategy='$strategy', unique_key=['shop', 'id']) }} {{ orders() }}
  models/unnamed.sql: |
    {% set strategy = 'merge' if rabbet_default_strategy('id') == 'append' else none %}
    {{ config(materialized='incremental', incremental_strategy=strategy, unique_key='id') }} {{ orders() }}
steps:
  - run: build
  - {run: run, batch: 2}
  - {run: run, batch: 2}
  - {table: single_$strategy, columns: &columns "shop, id, state", rows: &single [[2, 1, paid], [1, 2, null], [2, 3, new], [1, 4, new]]}
  - {table: unnamed, columns: *columns, rows: *single}
  - {table: composite_$strategy, columns: *columns, rows: [[1, 1, new], [2, 1, paid], [1, 2, null], [2, 3, new], [1, 4, new]]}
