{% macro expressions(table, columns) %}
  {% set values %}
select 9007199254740993, decimal '1.10', 1.5e0, true, 'it''s', date '2024-01-31', time '23:59:59.999999', X'00ff',
  timestamp '2024-01-31 23:59:59.999999', timestamp '2024-07-01 12:00:00 Europe/Paris', timestamp '2024-07-01 12:00:00 -03:30', null
  {% endset %}
  {% set shown = [] %}
  {% for name in ['partitioned', 'promised'] %}
    {% set created = run_query('show create table ' ~ table.incorporate(path={'identifier': name}))[0][0] %}
    {% do shown.append(modules.re.sub("location = '.*'", '', created).split() | join(' ')) %}
  {% endfor %}
  {% do return(shown + [
    run_query(values)[0] | join(' | '), run_query("select array[1, 2], map(array['a'], array[1])")[0] | join(' | '),
    run_query('show create view ' ~ table.incorporate(path={'identifier': 'invoked'}))[0][0].splitlines()[0],
    target.user, target.database, target.catalog, target.prepared_statements_enabled,
    dbt.type_string(), dbt.type_float(), dbt.type_numeric(), dbt.type_timestamp(), api.Column.translate_type('float'),
    columns | map(attribute='char_size') | list, columns[1].string_size(),
  ]) %}
{% endmacro %}
