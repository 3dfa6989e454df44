about: "`--skip-unchanged` sees an update, and a column that was dropped and added again."
# The warehouses that rebuild a seed's table have no plain `update` for it.
needs: {proof: true, rebuilds_seeds: false}
project: {models: {+materialized: table}}
files:
  seeds/raw.csv: |
    id,amount
    1,10
    2,20
  models/emptied.sql: |
    {{ config(tblproperties={'delta.columnMapping.mode': 'name'}) }} select * from {{ ref('raw') }}
  macros/empty.sql: |
    {% macro empty_a_column() %}
      {% set table = load_relation(ref('emptied')) %}
      {% set last = adapter.get_columns_in_relation(table)[-1:] %}
      {% do alter_relation_add_remove_columns(table, [], last) %}
      {% do alter_relation_add_remove_columns(table, last, []) %}
      {% do adapter.commit() %}
    {% endmacro %}
  models/after_update.sql: select * from {{ ref('raw') }}
  models/after_emptied.sql: select * from {{ ref('emptied') }}
steps:
  - run: build --skip-unchanged
  - sql: update {{ ref('raw') }} set amount = 30 - amount where id > 0
  - list: empty_a_column() | trim or []
    rows: []
  - run: run --skip-unchanged --exclude emptied
    skips: {after_update: null, after_emptied: null}
