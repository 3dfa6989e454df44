about: With the flag, a group gains and loses a privilege.
project:
  flags: {redshift_grants_extended: true}
files:
  models/granted.sql: |
    {{ config(materialized='incremental', grants={'select': ['group:group_analysts', 'user:ann'] if var('batch') == 1 else ['ann']}) }}
    select 1 as id
steps:
  - {run: run, batch: 1}
  - query: &held select identity_name from svv_relation_privileges where namespace_name = '{{ ref("granted").schema }}' and identity_name <> current_user
    rows: [[ann], [group_analysts]]
  - {run: run, batch: 2}
  - {query: *held, rows: [[ann]]}
