about: An extract's values arrive as they are, in the origin's own types and in those of a copy between warehouses.
needs: {extracts: true, schemas: true}
files:
  seeds/raw.csv: |
    id,big,ratio,is_open,sold_on,seen_at,word
    1,9007199254740993,0.1234567890123,true,2024-02-29,2024-02-29 23:59:58,it's ünï
    2,,,,,,
  models/typed.sql: |
    {{ config(materialized='table') }}
    select *, case when id = 1 then {{ cast("'123456789012345.678'", type_numeric()) }} end as price
    from {{ ref('raw') }}
  models/sources.yml: |
    sources:
      - name: app
        schema: "{{ var('scratch_schema') }}"
        config:
          extract:
            connection: "{{ target.profile_name }}"
            target: "{{ target.name }}"
            schema: "{{ var('scratch_schema') }}"
        tables:
          - {name: own, identifier: typed}
          - {name: portable, identifier: typed, config: {extract: {types: portable}}}
steps:
  - run: build
  - run: extract
  - query: select id, big, price - 123456789012345, ratio, is_open, sold_on, seen_at, word from {{ source('app', 'own') }}
    rows:
      - [1, 9007199254740993, 0.678, 0.1234567890123, true, "2024-02-29", "2024-02-29 23:59:58", "it's ünï"]
      - [2, null, null, null, null, null, null, null]
  - query: select id, big, price - 123456789012345, ratio, is_open, sold_on, seen_at, word from {{ source('app', 'portable') }}
    rows:
      - [1, 9007199254740993, 0.678, 0.1234567890123, true, "2024-02-29", "2024-02-29 23:59:58", "it's ünï"]
      - [2, null, null, null, null, null, null, null]
