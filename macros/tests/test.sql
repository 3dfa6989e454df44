{% materialization test, default %}
  {% set failures = get_limit_subquery_sql(sql, config.get('limit')) %}
  {% set stored = [] %}
  {% do rabbet_run_test_header() %}
  {% if should_store_failures() %}
    {% do stored.append(rabbet_store_failures(failures)) %}
    {% set failures = 'select * from ' ~ stored[0] %}
  {% endif %}
  {% call statement('main', auto_begin=false, fetch_result=true) -%}
    {{ get_test_sql(failures, config.get('fail_calc'), config.get('warn_if'), config.get('error_if'), none) }}
  {%- endcall %}
  {% do return({'relations': stored}) %}
{% endmaterialization %}

{% macro rabbet_store_failures(failures) %}
  {% set type = config.get('store_failures_as') or 'table' %}
  {% if type not in ['table', 'view'] %}
    {% do exceptions.raise_compiler_error(
      "'%s' is not a valid value for `store_failures_as`. Accepted values are: ['ephemeral', 'table', 'view']" % type
    ) %}
  {% endif %}
  {% set relation = api.Relation.create(database, schema, model.alias, type) %}
  {% do adapter.lock_relation(relation) %}
  {% do adapter.begin() %}
  {% set existing = load_cached_relation(relation) %}
  {% if existing and adapter.capability('drops_cascade') %}
    {% set fresh = make_intermediate_relation(relation) %}
    {% do rabbet_clear_leftovers(relation) %}
    {% call statement() %}{{ get_create_sql(fresh, failures) }}{% endcall %}
    {% set backup = rabbet_put_in_place(fresh, relation) %}
    {% if backup %}{% do rabbet_drop_backup(backup, relation) %}{% endif %}
  {% else %}
    {% do drop_relation_if_exists(existing) %}
    {% call statement() %}{{ get_create_sql(relation, failures) }}{% endcall %}
  {% endif %}
  {% do adapter.commit() %}
  {% do return(relation) %}
{% endmacro %}

{% macro rabbet_run_test_header() %}
  {% if flags.REQUIRE_SQL_HEADER_IN_TEST_CONFIGS and config.get('sql_header') %}
    {% do adapter.run_sql_header(config.get('sql_header')) %}
  {% endif %}
{% endmacro %}

{% macro get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) %}
  {% do return(adapter.dispatch('get_test_sql', 'dbt')(main_sql, fail_calc, warn_if, error_if, limit)) %}
{% endmacro %}
{% macro default__get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) -%}
select {{ fail_calc }} as failures
  {%- for name, threshold in [('should_warn', warn_if), ('should_error', error_if)] %},
  {{ fail_calc }} {{ threshold }} as {{ name }}
  {%- endfor %}
from (
{{ default__get_limit_sql(main_sql, limit) }}
) as dbt_internal_test
{%- endmacro %}
