about: "`--skip-unchanged` builds a table again when its configured grants were taken away."
needs: {proof: true, grants: true, public_grantee: true}
files:
  models/shared.sql: |
    {{ config(materialized='table', grants={'select': [var('declared').public_grantee]}) }} select 1 as id
steps:
  - run: run --skip-unchanged
  - {run: run --skip-unchanged, skips: {shared: unchanged}}
  - sql: "{{ get_revoke_sql(ref('shared'), 'select', [var('declared').public_grantee]) }}"
  - {run: run --skip-unchanged, skips: {shared: null}}
