about: A relation has its `project` and `dataset`, and `get_relation` finds a wildcard table.
files:
  models/events_2024.sql: "{{ config(materialized='table') }} select 7 as id"
  models/named.sql: |
    {{ config(materialized='table') }}
    {% set events = ref('events_2024') %}
    select id,
      {{ adapter.get_relation(this.project, this.dataset, 'events_*') is not none }} as has_events,
      {{ adapter.get_relation(this.project, this.dataset, 'visits_*') is not none }} as has_visits
    from `{{ events.project }}`.`{{ events.dataset }}`.`{{ events.identifier }}`
steps:
  - run: run
  - {table: named, columns: "*", rows: [[7, true, false]]}
