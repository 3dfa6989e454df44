about: >
  A column takes a finer type when a batch needs one, so no value is rounded. `sync_all_columns` does not round
  the stored values to follow a coarser batch.
needs: {fixed_columns: false, strategies: append}
files:
  seeds/raw.csv: |
    batch_no,id,whole,fine
    1,1,5,0.5
    2,2,6,1.25
  macros/changing.sql: |
    {% macro changing(mode, first, later) %}
      {{ config(materialized='incremental', incremental_strategy='append', on_schema_change=mode) }}
      {{ batch_of(ref('raw'), 'id, %s as total' % (later if is_incremental() else first)) }}
    {% endmacro %}
  models/ignoring.sql: "{{ changing('ignore', 'whole', 'fine') }}"
  models/failing.sql: "{{ changing('fail', 'whole', 'fine') }}"
  models/coarser.sql: "{{ changing('sync_all_columns', 'fine', 'whole') }}"
steps:
  - run: build
  - {run: run, batch: 2, statuses: {failing: error}, prints: ["Retyped: total"]}
  - {table: ignoring, columns: "*", rows: [[1, 5], [2, 1.25]]}
  - {table: failing, columns: "*", rows: [[1, 5]]}
  - {table: coarser, columns: "*", rows: [[1, 0.5], [2, 6]]}
