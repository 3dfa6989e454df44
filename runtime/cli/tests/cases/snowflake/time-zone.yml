about: A `timestamp_ltz` reaches Jinja on the session's clock.
files:
  macros/seen_in.sql: |
    {% macro seen_in(zone) %}
      {% do run_query("alter session set timezone = '%s'" % zone) %}
      {% set moment = run_query("select cast('2024-01-02 03:00:00+00:00' as timestamp_ltz) as moment")[0][0] %}
      {% do return(moment.strftime('%d at %H%z')) %}
    {% endmacro %}
steps:
  - {list: "[seen_in('America/Los_Angeles'), seen_in('Asia/Tokyo')]", rows: [["01 at 19-0800"], ["02 at 12+0900"]]}
