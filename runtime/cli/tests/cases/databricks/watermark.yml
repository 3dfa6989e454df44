about: A time that a macro reads keeps its microseconds, so a model that goes on from it adds no row twice.
files:
  models/events.sql: |
    {{ config(materialized='incremental', incremental_strategy='append') }}
    select * from (select cast('2024-01-01 00:00:00.123456' as timestamp) as seen_at)
    {% if is_incremental() %}where seen_at > cast('{{ run_query('select max(seen_at) from ' ~ this)[0][0] }}' as timestamp){% endif %}
steps:
  - run: run
  - run: run
  - {table: events, columns: count(*), rows: [[1]]}
  - query: >
      select cast('1969-12-31 23:59:59.000001' as timestamp_ntz) as a, cast(-0.05 as decimal(9, 3)) as b, date '1950-01-02' as c,
        array(1, null) as d, named_struct('k', 'v') as e, map('k', 1.5d) as f, cast(0.1 as float) as g, null as h
    rows: [["1969-12-31 23:59:59.000001", -0.05, "1950-01-02", "[1,null]", '{"k":"v"}', '{"k":1.5}', 0.1, null]]
