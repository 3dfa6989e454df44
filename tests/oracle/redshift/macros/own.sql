{% macro expressions(table, columns) %}
  {% set schema = "'%s'" % target.schema %}
  {% set queries = [
    "select name || ' ' || (settings - 'sort_type')::text from redshift.relations where schema_name = %s and settings <> '{}'",
    "select name || ' ' || (settings ->> 'sort_type') from redshift.relations where schema_name = %s and name in ('spread', 'copied')",
    "select relation_name || ' ' || identity_name from svv_relation_privileges where namespace_name = %s and identity_name <> current_user",
    "select table_name || ' ' || remarks from svv_tables where table_schema = %s and remarks is not null",
    "select column_name || ' ' || remarks from svv_columns where table_schema = %s and remarks <> ''",
  ] %}
  {% set found = [] %}
  {% for sql in queries %}{% do found.append(run_query(sql % schema).columns[0].values() | sort | join(', ')) %}{% endfor %}
  {% do return(found + [
    adapter.get_columns_in_relation(table.incorporate(path={'identifier': 'late'})) | map(attribute='data_type') | list,
    target.dbname, target.method, target.sslmode, target.ra3_node, target.db_groups, target.autocommit, dbt.current_timestamp() | trim,
    dbt.type_string(), dbt.type_numeric(), dist('ALL') | trim, adapter.use_show_apis(), table.relation_max_name_length(),
  ]) %}
{% endmacro %}
