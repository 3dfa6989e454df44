about: An extract's copy keeps a policy that was put on it.
files:
  seeds/raw.csv: "id\n1\n"
  models/sources.yml: |
    sources:
      - name: app
        schema: "{{ var('scratch_schema') }}"
        config:
          extract: {connection: "{{ target.profile_name }}", target: "{{ target.name }}", schema: "{{ var('scratch_schema') }}"}
        tables: [{name: raw}]
steps:
  - run: seed
  - run: extract
  - sql: "alter table {{ source('app', 'raw') }} set row filter {{ scratch('visible') }} on (`id`)"
  - write: {seeds/raw.csv: "id,word\n2,b\n"}
  - run: seed
  - run: extract
  - query: "select table_name from `system`.`information_schema`.`row_filters` where table_schema = '{{ ref('raw').schema }}'"
    rows: [[app__raw]]
  - {query: "select * from {{ source('app', 'raw') }}", rows: [[2, b]]}
