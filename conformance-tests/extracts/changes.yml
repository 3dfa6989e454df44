about: A copy follows its origin's rows and columns, and loses the rows that were added to it.
needs: {extracts: true, schemas: true}
files:
  seeds/raw.csv: |
    id,word
    1,a
  models/sources.yml: |
    sources:
      - name: app
        schema: "{{ var('scratch_schema') }}"
        config:
          extract:
            connection: "{{ target.profile_name }}"
            target: "{{ target.name }}"
            schema: "{{ var('scratch_schema') }}"
            refresh: on_change
        tables: [{name: raw}]
steps:
  - run: seed
  - run: extract
  - sql: insert into {{ source('app', 'raw') }} (id, word) values (9, 'z')
  - {run: extract, skips: {app.raw: null}}
  - {query: "select * from {{ source('app', 'raw') }}", rows: [[1, a]]}
  - write: {seeds/raw.csv: "id,word,note\n1,b,x\n2,c,y\n"}
  - run: seed --full-refresh
  - {run: extract, skips: {app.raw: null}}
  - {query: "select * from {{ source('app', 'raw') }}", rows: [[1, b, x], [2, c, y]]}
  - write: {seeds/raw.csv: "note,id\nx,3\n"}
  - run: seed --full-refresh
  - {run: extract, skips: {app.raw: null}}
  - {query: "select * from {{ source('app', 'raw') }}", rows: [[x, 3]]}
