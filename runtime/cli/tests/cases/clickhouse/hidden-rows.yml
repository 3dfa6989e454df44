about: A table is not replaced by a copy that lacks hidden rows. A filter in the session stands in for a row policy.
files:
  macros/hide.sql: |
    {% macro hide() %}
      {% if var('hides', false) %}set additional_table_filters = {'{{ this.schema }}.{{ this.identifier }}': 'id != 0'}{% endif %}
    {% endmacro %}
  models/keyed.sql: |
    {{ config(materialized='incremental', unique_key='id', pre_hook='{{ hide() }}') }}
    select number as id from numbers({{ '1, 2' if is_incremental() else '2' }})
steps:
  - run: run
  - {run: run, vars: {hides: true}, statuses: {keyed: error}, prints: [row policies]}
  - {table: keyed, columns: id, rows: [[0], [1]]}
  - run: run
  - {table: keyed, columns: id, rows: [[0], [1], [2]]}
