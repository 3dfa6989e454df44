about: The strategies that replace rows match columns by name, and replace just what they should, in one commit.
project: {flags: {enable_truthy_nulls_equals_macro: true}, models: {+materialized: incremental, +skip_merge_on_empty_source: true}}
files:
  seeds/raw.csv: |
    batch_no,region,id
    1,east,1
    1,west,2
    1,,3
    2,east,4
    2,,5
  macros/rows.sql: |
    {% macro rows(strategy) %}
      {{ config(incremental_strategy=strategy, **kwargs) }}
      {{ batch_of(ref('raw'), 'id, region' if is_incremental() else 'region, id') }}
    {% endmacro %}
  models/partitioned.sql: "{{ rows('insert_overwrite', partition_by='region') }}"
  models/clustered.sql: "{{ rows('insert_overwrite', liquid_clustered_by=['region']) }}"
  models/whole.sql: "{{ rows('insert_overwrite') }}"
  models/ranged.sql: "{{ rows('replace_where', incremental_predicates=['id = 2 or id > 3']) }}"
  models/overflowing.sql: "{{ rows('replace_where', incremental_predicates='id < 5') }}"
  models/filtered.sql: "{{ rows('delete+insert', unique_key='region', incremental_predicates=['id = 4 or id = 9']) }}"
  models/newer.sql: |
    {{ config(incremental_strategy='delete+insert', unique_key='region') }}
    select region, id from {{ ref('raw') }} where batch_no <= {{ var('batch', 1) }}
    {% if is_incremental() %} and id > (select max(id) from {{ this }}) {% endif %}
  models/narrowed.sql: |
    {{ config(incremental_strategy='append') }} {{ batch_of(ref('raw'), 'id' if is_incremental() else 'region, id') }}
steps:
  - run: build
  - {run: run, batch: 2, statuses: {overflowing: error}}
  - {table: partitioned, columns: "region, id", rows: &by_region [[east, 4], [west, 2], [null, 5]]}
  - {table: clustered, columns: "region, id", rows: *by_region}
  - {table: newer, columns: "region, id", rows: *by_region}
  - {table: whole, columns: "region, id", rows: [[east, 4], [null, 5]]}
  - {table: ranged, columns: "region, id", rows: [[east, 1], [null, 3], [east, 4], [null, 5]]}
  - {table: overflowing, columns: id, rows: [[1], [2], [3]]}
  - {table: filtered, columns: id, rows: [[4], [2], [3]]}
  - {table: narrowed, columns: "region, id", rows: [[east, 1], [west, 2], [null, 3], [null, 4], [null, 5]]}
  - {run: run --select whole ranged, batch: 3, skips: {whole: null, ranged: null}}
  - {table: whole, columns: id, rows: []}
  - {table: ranged, columns: id, rows: [[1], [3]]}
