about: "`copy_partitions` takes the listed partitions alone, and a row of the null partition is not added again."
project: {models: {+materialized: incremental, +incremental_strategy: insert_overwrite}}
files:
  seeds/raw.csv: |
    batch_no,id,sold_on
    1,1,2024-01-31
    1,2,2024-02-01
    1,3,
    2,4,2024-02-02
    2,5,
  macros/rows.sql: |
    {% macro rows() %}{{ config(**kwargs) }} select id, sold_on from {{ ref('raw') }} where batch_no <= {{ var('batch', 1) }}{% endmacro %}
  models/by_day.sql: "{{ rows(partition_by={'field': 'sold_on', 'copy_partitions': true}, partitions=[\"date('2024-02-01')\"]) }}"
  models/by_month.sql: |
    {{ rows(partition_by={'field': 'sold_on', 'granularity': 'month', 'copy_partitions': true}, partitions=["'2024-02-15'"]) }}
  models/unlisted.sql: "{{ rows(partition_by={'field': 'sold_on'}) }}"
steps:
  - run: build
  - {run: run, batch: 2}
  - {run: run, batch: 2}
  - {table: by_day, columns: id, rows: [[1], [2], [3]]}
  - {table: by_month, columns: id, rows: [[1], [2], [3], [4]]}
  - {table: unlisted, columns: id, rows: [[1], [2], [3], [4], [5]]}
