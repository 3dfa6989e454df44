about: "`validate` binds models over parents that are not built, and finds a column that a parent has lost."
needs: {validate: true}
files:
  seeds/raw.csv: |
    id,kind,weight,born_on,is_tame
    1,cat,3.5,2024-01-31,true
  models/pets.sql: select id, kind, weight * 2 as doubled, born_on, is_tame from {{ ref('raw') }}
  models/totals.sql: |
    select upper(pet.kind) as label, sum(doubled) as total, max(born_on) as latest
    from {{ ref('pets') }} as pet where is_tame group by upper(pet.kind)
  tests/none_heavy.sql: select label from {{ ref('totals') }} where total > 100
steps:
  - {run: validate, prints: ["passed: 4, faulty: 0"]}
  - run: build
  - write: {models/pets.sql: "select id, kind, weight * 2 as twice, born_on, is_tame from {{ ref('raw') }}"}
  - {run: validate, exit: 1, prints: ["models/totals.sql:1:", "`doubled` is no longer a column of pets", "faulty: 1"]}
