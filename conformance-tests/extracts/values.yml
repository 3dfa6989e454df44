about: An extract's values arrive as they are, in the origin's own types and in those of a copy between warehouses.
needs: {extracts: true, schemas: true}
files:
  seeds/raw.csv: |
    id,big,digits,ratio,is_open,sold_on,seen_at,word
    1,9007199254740993,x12345678901234.123456,0.1234567890123,true,2024-02-29,2024-02-29 23:59:58,it's ünï
    2,,,,,,,
  models/typed.sql: |
    {{ config(materialized='table') }}
    select id, big, {{ cast(replace('digits', "'x'", "''"), type_numeric()) }} as price, ratio, is_open, sold_on, seen_at, word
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
  - query: select id, big, price, ratio, is_open, sold_on, seen_at, word from {{ source('app', 'own') }}
    rows:
      - [1, 9007199254740993, "12345678901234.123456", 0.1234567890123, true, "2024-02-29", "2024-02-29 23:59:58", "it's ünï"]
      - [2, null, null, null, null, null, null, null]
  - query: select id, big, price, ratio, is_open, sold_on, seen_at, word from {{ source('app', 'portable') }}
    rows:
      - [1, 9007199254740993, "12345678901234.123456", 0.1234567890123, true, "2024-02-29", "2024-02-29 23:59:58", "it's ünï"]
      - [2, null, null, null, null, null, null, null]
