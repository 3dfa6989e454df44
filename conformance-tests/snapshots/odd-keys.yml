about: >
  A key that comes twice fails a snapshot, on its first run too. A null in a key matches a null, and a row whose
  `updated_at` was null gets a version once it has a time.
files:
  seeds/raw.csv: |
    batch_no,shop,id,state,changed_at
    1,1,1,a,
    1,1,,b,2024-01-01 08:00:00
    2,1,1,c,2024-01-02 08:00:00
    2,1,,b,2024-01-01 08:00:00
    3,1,777,d,2024-01-03 08:00:00
    3,1,777,e,2024-01-03 08:00:00
    4,1,,f,2024-01-04 08:00:00
  macros/versions.sql: |
    {% macro versions(key, enabled=true) %}
      {{ config(unique_key=key, strategy='timestamp', updated_at='changed_at', enabled=enabled) }}
      {{ batch_of(ref('raw'), 'shop, id, state, changed_at') }}
    {% endmacro %}
  snapshots/history.sql: |
    {% snapshot single %}{{ versions('id') }}{% endsnapshot %}
    {% snapshot composite %}{{ versions(['shop', 'id']) }}{% endsnapshot %}
    {% snapshot late %}{{ versions('id', enabled=var('batch', 1) > 2) }}{% endsnapshot %}
steps:
  - run: build
  - {run: snapshot, batch: 2}
  - {run: snapshot, batch: 3, statuses: {single: error, composite: error, late: error}, prints: ["id = 777"]}
  - {run: snapshot, batch: 4, statuses: {single: error}, prints: [enable_truthy_nulls_equals_macro]}
  - table: single
    columns: &columns state, case when dbt_valid_to is null then 1 else 0 end as is_current
    rows: [[a, 0], [c, 1], [b, 1]]
  - {table: composite, columns: *columns, rows: [[a, 0], [c, 1], [b, 0], [f, 1]]}
  - {query: "select state from {{ scratch('late') }}", rows: [[f]]}
