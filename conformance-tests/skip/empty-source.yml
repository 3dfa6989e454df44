about: >
  An empty source is skipped. A first build and a full refresh never are, and `on_schema_change` holds on a skip too.
strategies: [append, merge, delete+insert, auto]
files:
  seeds/raw.csv: |
    batch_no,id,note
    2,1,a
    4,2,b
  macros/fresh.sql: |
    {% macro fresh(strategy, mode) %}
    {{ config(materialized='incremental', incremental_strategy=strategy, unique_key='id',
              on_schema_change=mode, skip_merge_on_empty_source=true) }}
    with fresh as ({{ batch_of(ref('raw'), 'id, note' if var('batch', 1) > 2 else 'id') }})
    select * from fresh -- a comment on the last line
    {%- endmacro %}
  models/by_$strategy.sql: "{{ fresh('$strategy', 'ignore') }}"
  models/growing_$strategy.sql: "{{ fresh('$strategy', 'append_new_columns') }}"
  models/strict.sql: "{{ fresh(none, 'fail') }}"
steps:
  - {run: build, skips: {by_$strategy: null}}
  - {run: run, batch: 2, skips: {by_$strategy: null, growing_$strategy: null}}
  - run: run
    batch: 3
    skips: {by_$strategy: empty_source, growing_$strategy: empty_source}
    statuses: {strict: error}
  - {table: by_$strategy, columns: "*", rows: [[1]]}
  - {table: growing_$strategy, columns: "*", rows: [[1, null]]}
  - {run: run --exclude strict, batch: 4, skips: {by_$strategy: null}}
  - {table: growing_$strategy, columns: "*", rows: [[1, null], [2, b]]}
  - {run: run --full-refresh, batch: 5, skips: {by_$strategy: null}}
  - {table: by_$strategy, columns: "*", rows: []}
