about: "`sync_all_columns` gives a column the batch's type, and keeps its values and its place."
needs: {fixed_columns: false}
files:
  seeds/raw.csv: |
    batch_no,id,small,fine
    1,1,5,0.5
    2,2,6,1.5
  models/totals.sql: |
    {{ config(materialized='incremental', on_schema_change='sync_all_columns') }}
    {{ batch_of(ref('raw'), ('fine' if is_incremental() else 'small') ~ ' as total, id') }}
steps:
  - run: build
  - {run: run, batch: 2}
  - table: totals
    columns: "{{ 'total, id' if var('declared').moves_retyped_columns else '*' }}"
    rows: [[5, 1], [1.5, 2]]
