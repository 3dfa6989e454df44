about: "`--skip-unchanged` sees each way of changing a table, also one that leaves its number of rows and its columns' names."
needs: {proof: true}
project: {models: {+materialized: table}}
files:
  seeds/raw.csv: |
    id,amount
    1,10
    2,20
  macros/ways.sql: |
    {% macro table_to_change() %}{{ config(tags='changed') }} select * from {{ ref('raw') }}{% endmacro %}
    {% macro change_each() %}
      {% set row = 'insert into %s (id, amount) values (2, 21)' %}
      {% do run_query(row % ref('added_to')) %}
      {% do run_query('delete from %s where id = 2' % ref('deleted_from')) %}
      {% do run_query('delete from %s where id = 2' % ref('exchanged')) %}
      {% do run_query(row % ref('exchanged')) %}
      {% set column = adapter.get_columns_in_relation(ref('widened'))[0] %}
      {% do alter_relation_add_remove_columns(load_relation(ref('widened')), [api.Column('extra', column.data_type)], []) %}
      {% do adapter.commit() %}
    {% endmacro %}
  models/added_to.sql: "{{ table_to_change() }}"
  models/deleted_from.sql: "{{ table_to_change() }}"
  models/exchanged.sql: "{{ table_to_change() }}"
  models/widened.sql: "{{ table_to_change() }}"
  models/replaced.sql: "{{ config(tags='changed') }} select id, amount * {{ var('rate', 1) }} as amount from {{ ref('raw') }}"
  models/after_added_to.sql: select * from {{ ref('added_to') }}
  models/after_deleted_from.sql: select * from {{ ref('deleted_from') }}
  models/after_exchanged.sql: select * from {{ ref('exchanged') }}
  models/after_widened.sql: select * from {{ ref('widened') }}
  models/after_replaced.sql: select * from {{ ref('replaced') }}
  models/after_nothing.sql: select * from {{ ref('raw') }}
steps:
  - run: build --skip-unchanged
  - list: change_each() | trim or []
    rows: []
  - {run: run --select replaced, vars: {rate: 2}}
  - run: run --skip-unchanged --exclude tag:changed
    skips:
      after_added_to: null
      after_deleted_from: null
      after_exchanged: null
      after_widened: null
      after_replaced: null
      after_nothing: unchanged
