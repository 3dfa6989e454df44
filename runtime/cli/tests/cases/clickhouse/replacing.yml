about: >
  A keyed model is a ReplacingMergeTree, and its readers see one row a key with no `final` and before any merge.
  A key that moves to another partition, or a version column, changes which row that is.
files:
  seeds/raw.csv: |
    batch_no,id,month,state,version
    1,1,2,new,5
    1,2,2,new,5
    2,1,1,paid,4
  macros/keyed.sql: |
    {% macro keyed(strategy) %}
      {{ config(materialized='incremental', incremental_strategy=strategy, unique_key='id',
                post_hook='system stop merges {{ this }}', query_settings={'max_threads': 1},
                skip_merge_on_empty_source=true, **kwargs) }}
      {{ batch_of(ref('raw'), 'id, month, state, version') }}
    {% endmacro %}
  models/named.sql: "{{ keyed('replacing_merge_tree') }}"
  models/chosen.sql: "{{ keyed('auto') }}"
  models/versioned.sql: "{{ keyed('replacing_merge_tree', engine='ReplacingMergeTree(version)') }}"
  models/moving.sql: |
    {{ config(materialized='incremental', incremental_strategy='auto', unique_key='id', partition_by='month') }}
    {{ batch_of(ref('raw'), 'id, month, state') }}
  models/joined.sql: select a.id as id, b.state as state from {{ ref('named') }} a join {{ ref('chosen') }} b on a.id = b.id
  models/schema.yml: "models: [{name: chosen, columns: [{name: id, data_tests: [unique]}]}]"
steps:
  - run: build
  - {run: build --exclude raw, batch: 2, statuses: {unique_chosen_id: pass}}
  - {query: "select count() from {{ ref('chosen') }} settings final = 0", rows: [[2]]}
  - {query: "select count() from {{ ref('named') }} settings final = 0", rows: [[2]]}
  - {table: joined, columns: "id, state", rows: &latest [[1, paid], [2, new]]}
  - {table: moving, columns: "id, state", rows: *latest}
  - {table: versioned, columns: "id, state", rows: [[1, new], [2, new]]}
  # As a run leaves it that dies after its insert.
  - sql: "insert into {{ ref('chosen') }} values (2, 2, 'sent', 6)"
  - {run: run --select chosen, batch: 3, skips: {chosen: null}}
  - {run: run --select chosen, batch: 3, skips: {chosen: empty_source}}
  - {table: chosen, columns: "id, state", rows: [[1, paid], [2, sent]]}
