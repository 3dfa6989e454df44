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
  - sql: "create row access policy everyone on {{ source('app', 'raw') }} grant to ('allAuthenticatedUsers') filter using (true)"
  - write: {seeds/raw.csv: "id,word\n2,b\n"}
  - run: seed
  - run: extract
  - write: {seeds/raw.csv: "word\nc\n"}
  - run: seed
  - {run: extract, statuses: {app.raw: error}, prints: [would lack its polic]}
  - sql: "drop row access policy everyone on {{ source('app', 'raw') }}"
  - {query: "select * from {{ source('app', 'raw') }}", rows: [[2, b]]}
